package feed

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/kinesix/kinesix/internal/bus/streams"
)

const placeVersion = 1

// ErrTakenOver is wrapped by Each's error when a later subscriber has the same
// durable name and shard.
var ErrTakenOver = errors.New("another subscriber has taken over")

// place is where a durable subscriber has got to. A consumer's own acknowledged
// position would not do: dropping repeats also takes each track's last frame,
// stored in the same write.
type place struct {
	Version int                    `json:"version"`
	Name    string                 `json:"name"`
	Owner   string                 `json:"owner"`
	Streams map[string]streamPlace `json:"streams"`
	State   []byte                 `json:"state,omitempty"`

	js       *streams.Store
	bucket   jetstream.KeyValue
	key      string
	revision uint64
	claimed  bool
}

type streamPlace struct {
	After mark      `json:"after"`
	Since time.Time `json:"since,omitzero"`
	// Tracks, idle for longest first, and the last position delivered of each.
	Tracks []Track    `json:"tracks"`
	Last   []position `json:"last"`
}

func loadPlace(ctx context.Context, js *streams.Store, name string, shard Shard) (*place, error) {
	bucket, err := js.Bucket(ctx, "KINESIX_SUBSCRIBERS", "Kinesix: where each durable subscriber has got to")
	if err != nil {
		return nil, err
	}
	// Keys allow few characters, so the name goes in as a hash.
	p := &place{js: js, bucket: bucket, key: fmt.Sprintf("%016x.%d-of-%d", hash(name), shard.Index, max(shard.Count, 1))}
	data, revision, err := js.Latest(ctx, bucket, p.key)
	if err == nil {
		err = p.decode(data)
	}
	if err != nil {
		return nil, fmt.Errorf("the place of subscriber %q: %w", name, err)
	}
	p.Version, p.Name, p.Owner, p.revision = placeVersion, name, NewRun(), revision
	return p, nil
}

func (p *place) decode(data []byte) error {
	p.Streams = map[string]streamPlace{}
	if len(data) == 0 {
		return nil
	}
	err := json.Unmarshal(data, p)
	if p.Version > placeVersion {
		return fmt.Errorf("version %d: %w", p.Version, ErrNewerSchema)
	}
	for _, stream := range p.Streams {
		if len(stream.Tracks) != len(stream.Last) {
			return errors.New("it is damaged")
		}
	}
	return err
}

func (p *place) restore(r *reader, s *sorter) {
	saved, ok := p.Streams[r.name]
	if !ok {
		return
	}
	r.at, r.since, s.whole = saved.After, saved.Since, false
	for i, key := range saved.Tracks {
		s.remember(key, &progress{last: saved.Last[i]})
	}
}

func (p *place) record(r *reader, state *reading) {
	saved := streamPlace{After: state.resumeAfter(state.handled), Since: r.since, Tracks: state.byAge()}
	saved.Tracks = saved.Tracks[max(0, len(saved.Tracks)-rememberedTracks):]
	for _, key := range saved.Tracks {
		saved.Last = append(saved.Last, state.tracks[key].last)
	}
	p.Streams[r.name] = saved
}

// store writes the place. The first write claims it from whoever had it; a later
// one fails if somebody else has done the same.
func (p *place) store(ctx context.Context) error {
	data, err := json.Marshal(p)
	if err != nil {
		return err
	}
	for {
		revision, err := streams.Retry(ctx, func(ctx context.Context) (uint64, error) { return p.bucket.Update(ctx, p.key, data, p.revision) })
		if err == nil {
			p.revision, p.claimed = revision, true
			return nil
		}
		if errors.Is(err, jetstream.ErrKeyRevisionMismatch) {
			err = p.reclaim(ctx)
		}
		if err != nil {
			return fmt.Errorf("storing the place of subscriber %q: %w", p.Name, err)
		}
	}
}

// reclaim follows a write that met another revision than it expected, which is
// our own if only the acknowledgement of the last write was lost.
func (p *place) reclaim(ctx context.Context) error {
	data, revision, err := p.js.Latest(ctx, p.bucket, p.key)
	if err != nil {
		return err
	}
	var theirs place
	if err := theirs.decode(data); err != nil {
		return err
	}
	if p.claimed && len(data) > 0 && theirs.Owner != p.Owner {
		return fmt.Errorf("%w; to share the load, give each instance a shard", ErrTakenOver)
	}
	p.revision = revision
	return nil
}
