// Package streams lays out what Kinesix keeps on JetStream, shares the store out
// among it, and makes requests that ride out a broker's restart.
package streams

import (
	"slices"
	"time"

	"github.com/nats-io/nats.go/jetstream"
)

// The streams. Those that begin with bucketPrefix are key-value buckets.
const (
	Clips       = "KINESIX_CLIPS"
	Live        = "KINESIX_LIVE"
	Events      = "KINESIX_EVENTS"
	Labels      = "KINESIX_LABELS"
	Queue       = "KINESIX_QUEUE"
	Jobs        = bucketPrefix + "KINESIX_JOBS"
	Subscribers = bucketPrefix + "KINESIX_SUBSCRIBERS"

	bucketPrefix = "KV_"
)

// QueueSubject is where jobs are published.
const QueueSubject = "kinesix.queue.clips"

// definition is a stream as Kinesix creates it. One that discards its oldest
// messages keeps to its share of the store. The others begin with theirs.
type definition struct {
	jetstream.StreamConfig
	// The share is one part in so many of the store, up to most.
	parts, most int64
}

const month = 30 * 24 * time.Hour

// definitions has Live first, since its share tells the size of the store.
var definitions = []definition{
	{jetstream.StreamConfig{
		Name: Live, Description: "Kinesix: recent features of cameras", Subjects: []string{Subject(Live, "*", "*")},
		// Resends come within seconds, and the server holds every id in memory.
		MaxAge: 24 * time.Hour, Duplicates: 30 * time.Second,
	}, 4, 1 << 42},
	{jetstream.StreamConfig{
		Name: Clips, Description: "Kinesix: features of clips, kept until removed", Subjects: []string{Subject(Clips, "*", "*")},
		Discard: jetstream.DiscardNew,
	}, 8, 1 << 30},
	{jetstream.StreamConfig{
		Name: Subscribers, Description: "Kinesix: where each durable subscriber has got to", Discard: jetstream.DiscardNew,
	}, 32, 256 << 20},
	{jetstream.StreamConfig{
		Name: Queue, Description: "Kinesix: clips waiting for a worker", Subjects: []string{QueueSubject},
		Retention: jetstream.WorkQueuePolicy, Discard: jetstream.DiscardNew,
	}, 64, 64 << 20},
	{jetstream.StreamConfig{
		Name: Jobs, Description: "Kinesix: how each queued clip stands", Discard: jetstream.DiscardNew,
	}, 128, 16 << 20},
	{jetstream.StreamConfig{
		Name: Events, Description: "Kinesix: when cameras saw motion", Subjects: []string{"kinesix.events.*"},
		MaxAge: month, Duplicates: 10 * time.Minute,
	}, 64, 4 << 30},
	{jetstream.StreamConfig{
		Name: Labels, Description: "Kinesix: what classifiers said", Subjects: []string{"kinesix.labels.*"},
		MaxAge: month, Duplicates: 10 * time.Minute,
	}, 64, 4 << 30},
}

func definitionOf(name string) definition {
	return definitions[slices.IndexFunc(definitions, func(d definition) bool { return d.Name == name })]
}

// Subject matches the messages of Clips or Live with this bank and source, either
// of which may be "*".
func Subject(stream, bank, source string) string {
	return "kinesix.features." + Kind(stream) + "." + bank + "." + source
}

// Kind is the token of Clips or Live in subjects.
func Kind(stream string) string {
	if stream == Live {
		return "live"
	}
	return "clip"
}
