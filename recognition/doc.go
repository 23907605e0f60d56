// Package recognition learns to name the action in a clip or on a camera, from the messages
// of package feed. It is plain Go. docs/recognition.md describes its use and its accuracy.
//
// A [Trainer] takes labelled footage and gives a [Model], with an [Evaluation] by
// cross-validation. An [Embedder] turns messages into a vector for each clip or window, which
// [Model.Classify] labels. [Model.Follow] does both for what is on NATS.
//
// Each sample is described in several ways: by its features, by its neighbours, and by its
// context if it has one. A vocabulary that ships with the package has a Gaussian mixture for
// each way, and a window of about two seconds becomes the Fisher vector of its descriptors.
// The classifier is ridge regression on those vectors.
package recognition
