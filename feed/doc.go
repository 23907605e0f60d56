// Package feed is Kinesix's messages, and the way to publish them to NATS
// JetStream and to receive them. It needs neither cgo nor the NATS server.
//
// Each run of a source gives a start [Message], one for each frame, and an end.
// [Subscribe] delivers them once and in order, live or replayed, to one instance
// or sharded over several. [Windows] gathers frames for a classifier, and
// [Window.Summary] turns them into a vector of fixed length.
//
// Storage is at least once: a [Publisher] resends whatever is not acknowledged, so
// the streams can hold repeats and late frames, which a [Subscriber] sorts out.
// Programs on bare NATS see them as stored.
//
// docs/subscribing.md describes the format, and [JSONSchema] defines it.
package feed
