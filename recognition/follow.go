package recognition

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"math"
	"slices"
	"time"

	"github.com/nats-io/nats.go"

	"github.com/kinesix/kinesix/feed"
	"github.com/kinesix/kinesix/internal/bus/streams"
)

// FollowOptions say what Follow labels. The zero value is all that arrives from now on.
type FollowOptions struct {
	// From chooses the input. Its Save is not the caller's to set.
	From feed.Subscription
	// Window is as in an Embedder.
	Window float64
	// Ready, if set, is called once the subscription stands.
	Ready func()
	// Answered, if set, is given every answer, including those for a stretch without samples,
	// which are not published. An error stops Follow.
	Answered func(Answer) error
	// Refused is told once of each run that does not suit the model. Default: log it.
	Refused func(error)
}

// MarshalJSON adds "probability", which is what subscribers of version 0.1.0 call the score.
func (a Answer) MarshalJSON() ([]byte, error) {
	type fields Answer
	return json.Marshal(struct {
		fields
		Probability float64 `json:"probability"`
	}{fields(a), a.Score})
}

type follower struct {
	FollowOptions
	model     *Model
	id        string
	embedder  *Embedder
	publisher *feed.Publisher
	// dropped is set once a stretch has left the embedder without being answered. The
	// last checkpoint must then stand.
	dropped bool
}

// Follow labels the feed, and publishes each Answer on kinesix.labels.<source>. It
// returns as [feed.Subscriber.Each] does.
//
// A durable subscription stores its checkpoint only once the labels before it are safe. When it
// resumes, it reads the unfinished stretches again, so a stop changes no answer.
func (m *Model) Follow(ctx context.Context, nc *nats.Conn, options FollowOptions) error {
	publisher, err := feed.NewPublisher(ctx, nc, feed.PublisherOptions{Replicas: options.From.Replicas, Lossless: true, Patience: math.MaxInt64})
	if err != nil {
		return err
	}
	if options.Refused == nil {
		options.Refused = func(err error) { slog.Warn("recognition: skipped a source", "error", err) }
	}
	f := &follower{FollowOptions: options, model: m, id: m.ID(), embedder: m.Embedder(options.Window), publisher: publisher}
	err = f.follow(ctx, nc)
	if err == nil {
		err = f.flush(context.WithoutCancel(ctx))
	}
	return cmp.Or(err, publisher.Close())
}

func (f *follower) follow(ctx context.Context, nc *nats.Conn) error {
	f.From.Save = f.save
	subscriber, err := feed.Subscribe(ctx, nc, f.From)
	if err != nil {
		return err
	}
	if err := f.resume(ctx, nc, subscriber.Saved()); err != nil || ctx.Err() != nil {
		return err
	}
	if f.Ready != nil {
		f.Ready()
	}
	err = subscriber.Each(ctx, func(m *feed.Message) error { return f.add(ctx, m) })
	if err != nil || ctx.Err() != nil || f.From.Durable != "" {
		return err
	}
	for _, stretch := range f.embedder.Flush() {
		if err := f.answer(ctx, stretch); err != nil {
			return err
		}
	}
	return nil
}

func (f *follower) add(ctx context.Context, m *feed.Message) error {
	stretch, err := f.embedder.Add(m)
	if err != nil {
		f.Refused(err)
	}
	err = f.answer(ctx, stretch)
	f.dropped = f.dropped || err != nil
	return err
}

func (f *follower) answer(ctx context.Context, s *Stretch) error {
	if s == nil {
		return nil
	}
	answer, err := f.model.Classify(s)
	if err == nil && s.Vector != nil { // a still stretch's empty label takes the last one back
		err = f.publisher.Post(ctx, feed.Labels, s.Source, fmt.Sprintf("%s/%s/%d-%d", f.id, s.Run, s.FirstFrame, s.LastFrame), answer)
	}
	if err == nil && f.Answered != nil {
		err = f.Answered(answer)
	}
	return err
}

func (f *follower) flush(ctx context.Context) error {
	ctx, cancel := context.WithTimeoutCause(ctx, streams.Patience, streams.ErrUnavailable)
	defer cancel()
	return f.publisher.Flush(ctx)
}

// unfinished is a stretch that was open when a checkpoint was stored.
type unfinished struct {
	Source string `json:"source"`
	Run    string `json:"run"`
	Bank   string `json:"bank"`
	Path   string `json:"path,omitempty"`
	// First and Last are the frames that it had. Last is -1 if only the start had come.
	First int `json:"first"`
	Last  int `json:"last"`
	// Since is a little before a camera's first frame was stored.
	Since time.Time `json:"since,omitzero"`
	Given bool      `json:"given,omitempty"`
}

func (f *follower) save(ctx context.Context) ([]byte, error) {
	const clockError, room = 10 * time.Second, 256 << 10
	if f.dropped {
		return nil, errors.New("stopped before a label was published; it will be made again")
	}
	if err := f.flush(ctx); err != nil {
		return nil, err
	}
	var tracks []*track
	for _, t := range f.embedder.tracks {
		if !t.refused {
			tracks = append(tracks, t)
		}
	}
	slices.SortFunc(tracks, func(a, b *track) int { return b.used.Compare(a.used) })
	all := make([]unfinished, len(tracks))
	for i, t := range tracks {
		all[i] = unfinished{Source: t.last.Source, Run: t.last.Run, Bank: t.last.Bank, Path: t.path, Last: -1, Given: t.given}
		if t.open != nil {
			all[i].First, all[i].Last = t.open.FirstFrame, t.last.Frame
		}
		if t.last.Live && t.open != nil {
			all[i].Since = t.last.Wall.Add(-clockError - time.Duration((t.last.Time-t.open.Start)*float64(time.Second)))
		}
	}
	for {
		if state, err := json.Marshal(all); err != nil || len(state) <= room {
			return state, err
		}
		all = all[:len(all)*3/4] // those idle for longest will be labelled from their later frames
	}
}

// resume gives the embedder the frames that it held at the last checkpoint.
func (f *follower) resume(ctx context.Context, nc *nats.Conn, state []byte) error {
	var all []unfinished
	if len(state) > 0 {
		if err := json.Unmarshal(state, &all); err != nil {
			return fmt.Errorf("the durable name %q belongs to another kind of subscriber: %w", f.From.Durable, err)
		}
	}
	for _, u := range all {
		start := &feed.Message{Type: feed.TypeStart, Source: u.Source, Run: u.Run, Bank: u.Bank, Path: u.Path}
		f.embedder.track(start).begin(start).given = u.Given
		if u.Last < 0 {
			continue
		}
		subscriber, err := feed.Subscribe(ctx, nc, feed.Subscription{
			Replay: true, Since: u.Since, StopAtEnd: true, Sources: []string{u.Source}, Bank: u.Bank, Run: u.Run,
			Replicas: f.From.Replicas, Malformed: func(error) {}, Lost: func(error) {}, // both were reported the first time
		})
		if err != nil {
			return err
		}
		if err := subscriber.Each(ctx, func(m *feed.Message) error {
			switch {
			case m.Track() != start.Track() || m.Type != feed.TypeFrame || m.Frame < u.First:
				return nil
			case m.Frame > u.Last:
				return feed.ErrStop
			}
			return f.add(ctx, m)
		}); err != nil {
			return err
		}
	}
	return nil
}
