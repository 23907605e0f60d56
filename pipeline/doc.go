// Package pipeline turns the frames of a [Source] into the messages of a [Sink].
// It is plain Go: package video supplies files and cameras, and a program may
// supply frames of its own.
//
// Each source runs through three goroutines, which pass a fixed set of buffers
// round, so the slowest stage holds the others back and nothing is dropped unasked:
//
//	read and shrink -> analyse, sample and reduce -> write
//
// A run always writes a start message, then a frame message for each frame, then
// an end message with the status. When its context is cancelled it stops reading,
// writes what it has read, and ends as interrupted. When Run returns, the source
// is closed and the goroutines are gone.
package pipeline
