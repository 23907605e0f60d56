package feed

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"sync"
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
	// Buffer is how many bytes may await acknowledgement, for clips and again for
	// live sources. Default: 8 MiB, about three minutes of one camera.
	Buffer int
	// Lossless makes live sources wait for room, as clips do, and never drop.
	Lossless bool
}

// PublisherStats count messages.
type PublisherStats struct {
	Acknowledged, Unacknowledged int64
	// Dropped are live frames that found the buffer full.
	Dropped int64
}

// Publisher stores messages on JetStream, resending until each is acknowledged.
// Several sources may use it at once, each from one goroutine.
type Publisher struct {
	nc          *nats.Conn
	clips, live *outbox
	lossless    bool

	mu      sync.Mutex
	tracks  map[Track]*published
	dropped int64
	scratch []byte
}

// published is how far a track has got.
type published struct {
	last    index
	dropped int
	gap     bool // the latest frame was dropped
}

// NewPublisher creates the streams if they are not there. Close the Publisher
// before nc.
func NewPublisher(ctx context.Context, nc *nats.Conn, options PublisherOptions) (*Publisher, error) {
	s, err := streams.Open(ctx, nc, options.Replicas)
	if err != nil {
		return nil, err
	}
	buffer := cmp.Or(options.Buffer, 8<<20)
	p := &Publisher{
		nc: nc, lossless: options.Lossless, tracks: map[Track]*published{},
		clips: &outbox{limit: buffer, patience: cmp.Or(options.Patience, streams.Patience), linger: clipLinger},
		live:  &outbox{limit: buffer, repair: s.EnsureLive},
	}
	if err := p.clips.open(nc); err != nil {
		return nil, err
	}
	if err := p.live.open(nc); err != nil {
		p.clips.close()
		return nil, err
	}
	return p, nil
}

// Write queues a message and keeps nothing of it. For an end message, it returns
// once everything of that source is acknowledged.
//
// A clip waits when the buffer is full. After a full store or a broker silent for
// too long, every Write of a clip fails. A live frame never waits: it is dropped
// and counted, and the next one that fits is flagged FlagGap.
func (p *Publisher) Write(ctx context.Context, m *Message) error {
	box, mayDrop := p.clips, m.Live && !p.lossless
	if m.Live {
		box = p.live
	}
	if !mayDrop {
		if err := box.waitForRoom(ctx); err != nil {
			return err
		}
	}
	msg, err := p.prepare(m, mayDrop && m.Type == TypeFrame && box.full())
	if msg == nil {
		return err
	}
	ticket := box.add(outgoing{msg, m.Type})
	if m.Type != TypeEnd {
		return nil
	}
	if mayDrop {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeoutCause(ctx, liveEndWait, errors.New("the broker has not acknowledged the last messages"))
		defer cancel()
	}
	return box.waitFor(ctx, ticket)
}

// prepare encodes m or, if drop is set, counts it.
func (p *Publisher) prepare(m *Message, drop bool) (*nats.Msg, error) {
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
		p.dropped++
		track.dropped++
		track.gap = true
		return nil, nil
	}

	sent := *m
	sent.Frames = max(0, m.Frames-track.dropped)
	if track.gap && !slices.Contains(m.Flags, FlagGap) {
		sent.Flags = append(slices.Clip(m.Flags), FlagGap)
	}
	p.scratch = sent.AppendJSON(p.scratch[:0])
	if limit := p.nc.MaxPayload(); int64(len(p.scratch)+headerRoom) > limit {
		return nil, fmt.Errorf("frame %d takes %d bytes and the broker accepts %d: ask for fewer samples, or raise its max_payload", m.Frame, len(p.scratch), limit)
	}
	msg := &nats.Msg{Subject: m.Subject(), Data: slices.Clone(p.scratch), Header: nats.Header{jetstream.MsgIDHeader: {m.id()}}}
	if m.Type != TypeStart && track.last != sent.usualAfter() {
		msg.Header.Set(afterHeader, strconv.FormatInt(int64(track.last), 10))
	}
	track.last, track.gap = m.index(), false
	if m.Type == TypeEnd {
		delete(p.tracks, key)
	}
	return msg, nil
}

// Flush returns once everything written so far is acknowledged.
func (p *Publisher) Flush(ctx context.Context) error {
	return errors.Join(p.clips.flush(ctx), p.live.flush(ctx))
}

// Stats returns the counts so far.
func (p *Publisher) Stats() PublisherStats {
	clipsAdded, clipsAcked := p.clips.counts()
	liveAdded, liveAcked := p.live.counts()
	p.mu.Lock()
	defer p.mu.Unlock()
	acked := clipsAcked + liveAcked
	return PublisherStats{Acknowledged: acked, Unacknowledged: clipsAdded + liveAdded - acked, Dropped: p.dropped}
}

// Close stops at once, and reports it if messages were still unacknowledged.
func (p *Publisher) Close() error {
	p.clips.close()
	p.live.close()
	if n := p.Stats().Unacknowledged; n > 0 {
		return fmt.Errorf("the broker has not acknowledged %d messages", n)
	}
	return nil
}
