package feed

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/kinesix/kinesix/internal/bus/streams"
)

// ErrStoreFull is wrapped by a Publisher's error when the broker has no room.
var ErrStoreFull = streams.ErrFull

const (
	// headerRoom is more than our headers take, with the longest names.
	headerRoom = 1024
	// liveEndWait lets a camera shut down promptly while the broker is away.
	liveEndWait = 1500 * time.Millisecond
)

// PublisherOptions configure a Publisher. The zero value is ready to use.
type PublisherOptions struct {
	// Replicas is for streams that have to be created. Default: 3 on a cluster, else 1.
	Replicas int
	// Patience is how long a clip waits for a silent broker. Default: 30 s.
	Patience time.Duration
	// Buffer is how many bytes may await acknowledgement, for all clips and again for
	// each live source. Default: 12 MiB, about three minutes of a camera.
	Buffer int
	// Lossless makes live sources wait for room and fail, as clips do, and never drop.
	Lossless bool
}

// PublisherStats count messages.
type PublisherStats struct {
	Acknowledged, Unacknowledged int64
	// Dropped are live messages that found the buffer full, or that the broker refused.
	Dropped int64
}

// Publisher stores messages on JetStream, resending until each is acknowledged.
// Several sources may use it at once, each from one goroutine.
type Publisher struct {
	outboxes   map[string]*outbox // by stream
	maxPayload int64
	dropped    atomic.Int64
	stop       context.CancelCauseFunc
	senders    sync.WaitGroup

	mu      sync.Mutex
	tracks  map[Track]*published
	scratch []byte
}

// published is how far a track has got.
type published struct {
	last    index
	dropped int
	gap     bool         // the latest frame was dropped
	refused atomic.Int64 // by the broker, as its sender counts them
}

// NewPublisher creates the streams if they are not there. Close the Publisher
// before nc.
func NewPublisher(ctx context.Context, nc *nats.Conn, options PublisherOptions) (*Publisher, error) {
	client, err := streams.Open(ctx, nc, options.Replicas)
	if err == nil {
		err = client.CheckCluster()
	}
	if err != nil {
		return nil, err
	}
	sending, stop := context.WithCancelCause(context.WithoutCancel(ctx))
	p := &Publisher{outboxes: map[string]*outbox{}, maxPayload: cmp.Or(nc.MaxPayload(), 1<<20), stop: stop, tracks: map[Track]*published{}}
	for _, stream := range []string{streams.Clips, streams.Live, streams.Events, streams.Labels} {
		box := newOutbox(cmp.Or(options.Buffer, 12<<20), stream != streams.Clips && !options.Lossless)
		if stream == streams.Clips {
			box.linger = clipLinger
		}
		box.ordered = stream == streams.Events || stream == streams.Labels
		s := &sender{outbox: box, client: client, stream: stream, patience: cmp.Or(options.Patience, streams.Patience), ready: !box.ordered}
		p.outboxes[stream] = box
		p.senders.Go(func() { box.settle(nil, s.run(sending)) })
	}
	return p, nil
}

// Write queues a message and keeps nothing of it. For an end message, it returns
// once everything of that source is acknowledged.
//
// A clip waits when the buffer is full. After a full store or a broker silent for
// too long, every Write of a clip fails. A live frame never waits: it is dropped
// and counted, and the next one that fits is flagged FlagGap. A live run that
// has lost frames here is stored as Damaged, not Complete. See Problem.
func (p *Publisher) Write(ctx context.Context, m *Message) error {
	box := p.outboxes[m.stream()]
	var err error
	if m.Type == TypeFrame || !box.lossy {
		if err = box.admit(ctx, m.Source); err != nil && !box.lossy {
			return err
		}
	}
	if m.Type == TypeEnd && box.lossy {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeoutCause(ctx, liveEndWait, errors.New("the broker has not acknowledged the last messages"))
		defer cancel()
		_ = box.flush(ctx) // to learn of any refusals; a failure comes again below
	}
	queued, err := p.prepare(m, err != nil)
	if queued == nil {
		return err
	}
	ticket := box.add(queued)
	if m.Type != TypeEnd {
		return nil
	}
	if err := box.waitFor(ctx, ticket); err != nil {
		return err
	}
	return queued.refusal
}

// prepare encodes m or, if drop is set, counts it.
func (p *Publisher) prepare(m *Message, drop bool) (*outgoing, error) {
	p.mu.Lock()
	defer p.mu.Unlock()

	key := m.Track()
	track := p.tracks[key]
	if track == nil || m.Type == TypeStart {
		// Joining a track midway, as after a restart, gives nothing to wait for.
		track = &published{last: atStart}
		p.tracks[key] = track
	}
	if drop {
		p.dropped.Add(1)
		track.dropped++
		track.gap = true
		return nil, nil
	}

	sent := *m
	sent.Frames = max(0, m.Frames-track.dropped)
	if lost := track.dropped + int(track.refused.Load()); lost > 0 && m.Status == Complete {
		sent.Status, sent.Error = Damaged, fmt.Sprintf("%d messages were not stored, because the broker refused them or was away too long", lost)
	}
	if track.gap && !slices.Contains(m.Flags, FlagGap) {
		sent.Flags = append(slices.Clip(m.Flags), FlagGap)
	}
	p.scratch = sent.AppendJSON(p.scratch[:0])
	if int64(len(p.scratch)+headerRoom) > p.maxPayload {
		return nil, fmt.Errorf("frame %d takes %d bytes and the broker accepts %d: ask for fewer samples, or raise its max_payload", m.Frame, len(p.scratch), p.maxPayload)
	}
	msg := &nats.Msg{Subject: m.Subject(), Data: slices.Clone(p.scratch), Header: nats.Header{jetstream.MsgIDHeader: {m.id()}}}
	if m.Type != TypeStart && track.last != sent.usualAfter() {
		msg.Header.Set(afterHeader, strconv.FormatInt(int64(track.last), 10))
	}
	track.last, track.gap = m.index(), false
	if m.Type == TypeEnd {
		delete(p.tracks, key)
	}
	return &outgoing{Msg: msg, source: m.Source, kind: m.Type, track: track}, nil
}

// Problem returns why a live source's messages are not being stored just now, in
// the server's words if it has any, or nil if they are. With "" it leaves out what
// concerns only one source. It never waits.
func (p *Publisher) Problem(source string) error {
	if err := p.outboxes[streams.Live].problem(source); err != nil {
		return err
	}
	for _, topic := range []Topic{Events, Labels} {
		if err := p.outboxes[topicStreams[topic]].problem(source); err != nil {
			return fmt.Errorf("%s: %w", topic, err)
		}
	}
	return nil
}

// Flush returns once everything written so far is acknowledged or dropped.
func (p *Publisher) Flush(ctx context.Context) (err error) {
	for _, box := range p.outboxes {
		err = cmp.Or(err, box.flush(ctx))
	}
	return err
}

// Stats returns the counts so far.
func (p *Publisher) Stats() PublisherStats {
	total := PublisherStats{Dropped: p.dropped.Load()}
	for _, box := range p.outboxes {
		stats := box.stats()
		total.Acknowledged += stats.Acknowledged
		total.Unacknowledged += stats.Unacknowledged
		total.Dropped += stats.Dropped
	}
	return total
}

// Close stops at once, and reports it if messages were still unacknowledged.
func (p *Publisher) Close() error {
	p.stop(errClosed)
	p.senders.Wait()
	if n := p.Stats().Unacknowledged; n > 0 {
		return fmt.Errorf("the broker has not acknowledged %d messages", n)
	}
	return nil
}
