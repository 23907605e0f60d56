// Package events says when something moved, in the whole picture and in each region.
//
// A [Detector] is given the messages of any number of sources, and returns the start and
// the end of each [Event] as soon as it is sure of them. It goes by a frame's "moving",
// which already leaves out noise, lighting and the camera's own motion, and by media
// time alone. So stored frames give the same events as they did live.
//
// To receive the events that `ingest serve` publishes, call feed.Follow with feed.Events
// and a handler of *Event.
package events
