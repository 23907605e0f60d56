package feed

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"

	"github.com/hashicorp/golang-lru/v2/simplelru"
	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/kinesix/kinesix/internal/bus/streams"
)

// rememberedPosts is how many of the latest values have their repeats dropped by Follow.
const rememberedPosts = 10_000

// Topic is a stream of what was found in the features, as JSON values by source.
type Topic string

// The topics. Each keeps 30 days, within its own share of the store.
const (
	Events Topic = "events"
	Labels Topic = "labels"
)

var topicStreams = map[Topic]string{Events: streams.Events, Labels: streams.Labels}

// Subject is where a source's values are published: kinesix.<topic>.<source>.
func (t Topic) Subject(source string) string { return t.subject(SafeName(source)) }

func (t Topic) subject(token string) string { return "kinesix." + string(t) + "." + token }

func (t Topic) check() error {
	if topicStreams[t] == "" {
		return fmt.Errorf("there is no topic %q", t)
	}
	return nil
}

// Post queues a value, as JSON, to be stored after the source's earlier ones. The
// id must be the same for the same fact and differ otherwise: a repeat is stored
// once. Like a live frame, a value never waits unless the Publisher is Lossless.
// If the buffer is full it is dropped, and Problem says so.
func (p *Publisher) Post(ctx context.Context, topic Topic, source, id string, value any) error {
	data, err := json.Marshal(value)
	if err = cmp.Or(topic.check(), err); err != nil {
		return err
	}
	box := p.outboxes[topicStreams[topic]]
	if err := box.admit(ctx, source); errors.Is(err, errBufferFull) {
		p.dropped.Add(1)
		return nil
	} else if err != nil {
		return err
	}
	header := nats.Header{jetstream.MsgIDHeader: {SafeName(source) + "/" + url.PathEscape(id)}}
	box.add(&outgoing{Msg: &nats.Msg{Subject: topic.Subject(source), Data: data, Header: header}, source: source})
	return nil
}

// Follow calls handle with each value of a topic, once and in the order stored. It
// returns as Subscriber.Each does. Bank, Run and Durable do not apply.
func Follow[T any](ctx context.Context, nc *nats.Conn, topic Topic, options Subscription, handle func(source string, value *T) error) error {
	if err := cmp.Or(topic.check(), options.prepare()); err != nil {
		return err
	}
	if options.Bank != "" || options.Run != "" || options.Durable != "" {
		return fmt.Errorf("%s cannot be followed by Bank, Run or Durable", topic)
	}
	js, err := streams.Open(ctx, nc, options.Replicas)
	if err != nil {
		return err
	}
	stream, err := js.Ensure(ctx, topicStreams[topic])
	if err != nil {
		return err
	}
	seen, _ := simplelru.NewLRU[string, bool](rememberedPosts, nil) // Only a size below 1 fails.
	wants := options.filter()
	take := func(msg jetstream.Msg) error {
		if id := msg.Headers().Get(jetstream.MsgIDHeader); seen.Contains(id) {
			return nil
		} else if id != "" {
			seen.Add(id, true)
		}
		value := new(T)
		if err := json.Unmarshal(msg.Data(), value); err != nil {
			options.Malformed(fmt.Errorf("%s: %w", msg.Subject(), err))
			return nil
		}
		return handle(sourceOf(msg.Subject()), value)
	}

	reading, stop := context.WithCancel(ctx)
	defer stop()
	var handled error
	err = js.Read(reading, options.part(stream.CachedInfo(), topic.subject(options.sourceToken())), func(step streams.Step) {
		switch {
		case reading.Err() != nil:
		case step.Lost != nil:
			options.Lost(step.Lost)
		case step.Msg != nil && wants(step.Msg.Subject()):
			if handled = take(step.Msg); handled != nil {
				stop()
			}
		}
	})
	if errors.Is(handled, ErrStop) {
		return nil
	}
	return cmp.Or(handled, err)
}
