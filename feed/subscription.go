package feed

import (
	"cmp"
	"context"
	"fmt"
	"hash/crc32"
	"log/slog"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/kinesix/kinesix/internal/bus/streams"
	"github.com/kinesix/kinesix/internal/file/contentid"
)

// Subscription says what to receive. The zero value is every message stored from
// now on.
type Subscription struct {
	// Replay begins with the oldest stored message.
	Replay bool
	// SkipCameraHistory limits Replay to clips, so that cameras are current at once.
	SkipCameraHistory bool
	// Since begins with the messages stored at this time, by the broker's clock.
	Since time.Time
	// StopAtEnd stops after what was stored when Subscribe was called.
	StopAtEnd bool

	// Sources, if any, are the only ones wanted.
	Sources []string
	// Bank, if set, is the only one wanted, by its name without the hash.
	Bank string
	// Run, if set, is the only one wanted.
	Run string
	// Shard is this instance's share of the sources.
	Shard Shard

	// Durable, if set, is a name under which the broker keeps this subscriber's
	// checkpoint, one for each Shard. The same name resumes there, whatever Replay and
	// Since say. After a clean stop nothing is repeated; after a crash, what was
	// handled in the last quarter of a second may be. A name belongs to one
	// choice of Sources, Bank and Run: see ErrOtherSelection.
	Durable string
	// Save, if set, is called before a durable subscriber's checkpoint is stored, and
	// never during the handler. It makes the handler's work safe, and may return
	// up to 256 KiB of state to store with the checkpoint: see Subscriber.Saved.
	Save func(context.Context) (state []byte, err error)

	// Malformed is told of each message that is skipped as unreadable. Default: log it.
	Malformed func(error)
	// Lost is told of messages that were published and will never be delivered:
	// frames of a track, or history that rolled off unread. Default: log it.
	Lost func(error)
	// Replicas is for streams that have to be created. Default: 3 on a cluster, else 1.
	Replicas int
}

// prepare checks the options, and fills in the defaults.
func (s *Subscription) prepare() error {
	if s.Malformed == nil {
		s.Malformed = func(err error) { slog.Warn("feed: skipped a message", "error", err) }
	}
	if s.Lost == nil {
		s.Lost = func(err error) { slog.Warn("feed: messages are missing", "error", err) }
	}
	return s.Shard.check()
}

func (s *Subscription) replays(stream string) bool {
	return s.Replay && (stream != streams.Live || !s.SkipCameraHistory)
}

// part is the range of a stream that is wanted.
func (s *Subscription) part(now *jetstream.StreamInfo, subject string) streams.Range {
	part := streams.Range{Stream: now.Config.Name, Subject: subject, Since: s.Since}
	if !s.replays(part.Stream) && s.Since.IsZero() {
		part.After = streams.End(now)
	}
	if s.StopAtEnd {
		part.Until = max(now.State.LastSeq, 1)
	}
	return part
}

// subject is as much of the choice as one filter can say: servers before 2.10
// take no more.
func (s *Subscription) subject(stream string) string {
	return streams.Subject(stream, s.bankToken(), s.sourceToken())
}

func (s *Subscription) bankToken() string {
	if s.Bank == "" {
		return "*"
	}
	name, _ := contentid.Split(s.Bank)
	return SafeName(name)
}

func (s *Subscription) sourceToken() string {
	if len(s.Sources) != 1 {
		return "*"
	}
	return SafeName(s.Sources[0])
}

func sourceOf(subject string) string { return subject[strings.LastIndexByte(subject, '.')+1:] }

// selection describes the choice, in the same words for the same choice.
func (s *Subscription) selection() string {
	sources := make([]string, len(s.Sources))
	for i, source := range s.Sources {
		sources[i] = SafeName(source)
	}
	slices.Sort(sources)
	return fmt.Sprintf("source %s, bank %s, run %s", cmp.Or(strings.Join(slices.Compact(sources), " "), "*"), s.bankToken(), cmp.Or(s.Run, "*"))
}

// filter makes the rest of the choice, before a message costs any decoding.
func (s *Subscription) filter() func(subject string) bool {
	sources := map[string]bool{}
	for _, source := range s.Sources {
		sources[SafeName(source)] = true
	}
	return func(subject string) bool {
		source := sourceOf(subject)
		return (len(sources) == 0 || sources[source]) && s.Shard.Has(source)
	}
}

// Shard is share Index, from 0, of Count. Each source belongs to exactly one
// share, so its frames stay in order. The zero value is everything.
type Shard struct{ Index, Count int }

// Has reports whether the source belongs to the shard.
func (s Shard) Has(source string) bool {
	return s.Count <= 1 || int(crc32.ChecksumIEEE([]byte(source))%uint32(s.Count)) == s.Index
}

// MarshalText gives the form "0/4".
func (s Shard) MarshalText() ([]byte, error) {
	return fmt.Appendf(nil, "%d/%d", s.Index, max(s.Count, 1)), nil
}

// UnmarshalText reads the form "0/4", so a Shard can be a flag.
func (s *Shard) UnmarshalText(text []byte) error {
	index, count, _ := strings.Cut(string(text), "/")
	i, indexErr := strconv.Atoi(index)
	n, countErr := strconv.Atoi(count)
	if indexErr != nil || countErr != nil || n < 1 {
		return fmt.Errorf("shard %q is not of the form 0/4", text)
	}
	*s = Shard{i, n}
	return s.check()
}

const maxShards = 1 << 16

func (s Shard) check() error {
	if s.Count < 0 || s.Count > maxShards {
		return fmt.Errorf("%d shards: there can be 1 to %d", s.Count, maxShards)
	}
	if count := max(s.Count, 1); s.Index < 0 || s.Index >= count {
		return fmt.Errorf("there is no shard %d/%d: they run from 0/%[2]d to %d/%[2]d", s.Index, count, count-1)
	}
	return nil
}
