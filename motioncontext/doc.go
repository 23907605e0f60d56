// Package motioncontext describes what happened around a point in the last half second: the
// context that ingest --context adds to each sample.
//
// A [History] follows the velocity that package saliency measures. Around a point it gives
// three kinds of histogram, each of eight directions in four boxes at three steps back in
// time: of the velocity less the background's, of that velocity's own gradients (the motion
// boundaries of Dalal, Triggs and Schmid, 2006), and of the picture's edges. [Banks] reduce
// each kind to 32 small whole numbers by PCA.
//
// Boxes are shares of the picture and steps are seconds, so a context means the same at any
// resolution and frame rate. It uses only the past.
package motioncontext
