// Package saliency finds the points of a video frame that draw the eye, and
// measures the motion there in 24 channels: four directions at six scales.
//
// A [Shrinker] area-averages each frame to a small [Grid]. That is the only step
// that reads every pixel, and it may run on a goroutine of its own. An [Analyzer]
// takes the grids of one source in order, keeps a saliency map of the latest, and
// draws [Point] values from it. Package configs has the settings that they need.
//
// Neither type is safe for concurrent use, and neither allocates once it has seen
// a frame of the current size. Results depend on the frames, the settings, the
// seed and the frame number, and are the same on every x86 processor.
//
// docs/model.md gives the formulas.
package saliency
