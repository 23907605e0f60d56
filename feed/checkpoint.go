package feed

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/kinesix/kinesix/internal/bus/streams"
)

const checkpointVersion = 1

// ErrTakenOver is wrapped by Each's error when a later subscriber has the same
// durable name and shard.
var ErrTakenOver = errors.New("another subscriber has taken over")

// ErrOtherSelection is wrapped by Subscribe's error when a durable name was used
// before with other Sources, another Bank or another Run.
var ErrOtherSelection = errors.New("the durable name belongs to another selection")

// checkpoint is where a durable subscriber has got to. A consumer's own ack
// floor would not do: dropping repeats also takes each track's last frame,
// stored in the same write.
type checkpoint struct {
	Version int    `json:"version"`
	Name    string `json:"name"`
	// Selection is absent from what version 0.1.0 stored.
	Selection string                      `json:"selection,omitempty"`
	Owner     string                      `json:"owner"`
	Streams   map[string]streamCheckpoint `json:"streams"`
	State     []byte                      `json:"state,omitempty"`

	bucket   *streams.Bucket
	key      string
	revision uint64
	claimed  bool
}

type streamCheckpoint struct {
	After streams.Cursor `json:"after"`
	Since time.Time      `json:"since,omitzero"`
	// Tracks, idle for longest first, and the last index delivered of each.
	Tracks []Track `json:"tracks"`
	Last   []index `json:"last"`
}

func loadCheckpoint(ctx context.Context, js *streams.Client, options *Subscription) (*checkpoint, error) {
	bucket, err := js.Bucket(ctx, streams.Subscribers)
	if err != nil {
		return nil, err
	}
	name, shard, selection := options.Durable, options.Shard, options.selection()
	// Keys allow few characters, so the name goes in as a hash.
	c := &checkpoint{bucket: bucket, key: fmt.Sprintf("%016x.%d-of-%d", hash(name), shard.Index, max(shard.Count, 1))}
	data, revision, err := bucket.Latest(ctx, c.key)
	if err == nil {
		err = c.decode(data)
	}
	if err != nil {
		return nil, fmt.Errorf("the checkpoint of subscriber %q: %w", name, err)
	}
	if len(data) == 0 && !options.Replay && options.Since.IsZero() {
		if err := c.inherit(ctx); err != nil {
			return nil, fmt.Errorf("the checkpoints of subscriber %q: %w", name, err)
		}
	}
	if c.Selection != "" && c.Selection != selection {
		return nil, fmt.Errorf("%w: %q has read %s, and cannot go back for %s; choose another name", ErrOtherSelection, name, c.Selection, selection)
	}
	c.Version, c.Name, c.Selection, c.Owner, c.revision = checkpointVersion, name, selection, NewRun(), revision
	return c, nil
}

// inherit follows a change in the number of shards. A new shard begins where the
// slowest of those used last had got to, so that it misses nothing.
func (c *checkpoint) inherit(ctx context.Context) error {
	name, _, _ := strings.Cut(c.key, ".")
	keys, err := c.bucket.KeysLike(ctx, name+".*")
	if err != nil {
		return err
	}
	count := func(key string) string { return key[strings.LastIndexByte(key, '-'):] }
	byCount, latest, newest := map[string][]checkpoint{}, "", uint64(0)
	for _, key := range keys {
		var other checkpoint
		data, revision, err := c.bucket.Latest(ctx, key)
		if err = cmp.Or(err, other.decode(data)); err != nil {
			return err
		}
		if byCount[count(key)] = append(byCount[count(key)], other); count(key) != count(c.key) && revision > newest {
			latest, newest = count(key), revision
		}
	}
	for _, other := range byCount[latest] {
		for stream, theirs := range other.Streams {
			if ours, ok := c.Streams[stream]; !ok || theirs.After.Sequence < ours.After.Sequence {
				c.Streams[stream] = streamCheckpoint{After: theirs.After}
			}
		}
	}
	return nil
}

func (c *checkpoint) decode(data []byte) error {
	c.Streams = map[string]streamCheckpoint{}
	if len(data) == 0 {
		return nil
	}
	err := json.Unmarshal(data, c)
	if c.Version > checkpointVersion {
		return fmt.Errorf("version %d: %w", c.Version, ErrNewerSchema)
	}
	for _, stream := range c.Streams {
		if len(stream.Tracks) != len(stream.Last) {
			return errors.New("it is damaged")
		}
	}
	return err
}

func (c *checkpoint) restore(r *reader) {
	saved, ok := c.Streams[r.Stream]
	if !ok {
		return
	}
	r.After, r.Since, r.whole = saved.After, saved.Since, false
	for i, key := range saved.Tracks {
		r.tracks.Add(key, &sortedTrack{last: saved.Last[i]})
	}
}

func (c *checkpoint) record(r *reader) {
	saved := streamCheckpoint{After: r.resumeAfter(r.After), Since: r.Since, Tracks: r.tracks.Keys()}
	for _, track := range r.tracks.Values() {
		saved.Last = append(saved.Last, track.last)
	}
	c.Streams[r.Stream] = saved
}

// store writes the checkpoint. The first write claims it from whoever had it; a later
// one fails if somebody else has done the same.
func (c *checkpoint) store(ctx context.Context) error {
	data, err := json.Marshal(c)
	if err != nil {
		return err
	}
	for {
		revision, err := c.bucket.Replace(ctx, c.key, data, c.revision)
		if err == nil {
			c.revision, c.claimed = revision, true
			return nil
		}
		if errors.Is(err, jetstream.ErrKeyRevisionMismatch) {
			err = c.reclaim(ctx)
		}
		if err != nil {
			return fmt.Errorf("storing the checkpoint of subscriber %q: %w", c.Name, err)
		}
	}
}

// reclaim follows a write that met another revision than it expected, which is
// our own if only the acknowledgement of the last write was lost.
func (c *checkpoint) reclaim(ctx context.Context) error {
	data, revision, err := c.bucket.Latest(ctx, c.key)
	if err != nil {
		return err
	}
	var theirs checkpoint
	if err := theirs.decode(data); err != nil {
		return err
	}
	if c.claimed && len(data) > 0 && theirs.Owner != c.Owner {
		return fmt.Errorf("%w; to share the load, give each instance a shard", ErrTakenOver)
	}
	c.revision = revision
	return nil
}
