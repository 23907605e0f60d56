package feed

import (
	"context"
	"fmt"
	"hash/crc32"
	"strconv"
	"strings"
	"time"

	"github.com/kinesix/kinesix/internal/bus/streams"
)

// Subscription says what to receive. The zero value is every message stored from
// now on.
type Subscription struct {
	// Replay begins with the oldest stored message.
	Replay bool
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
	// handled in the last quarter of a second may be.
	Durable string
	// Save, if set, is called before a durable subscriber's checkpoint is stored, and
	// never during the handler. It makes the handler's work safe, and may return
	// up to 256 KiB of state to store with the checkpoint: see Subscriber.Saved.
	Save func(context.Context) (state []byte, err error)

	// Malformed is told of each message that is skipped as unreadable. Default: log it.
	Malformed func(error)
	// Replicas is for streams that have to be created. Default: 3 on a cluster, else 1.
	Replicas int
}

// part is the range of a stream that is wanted.
func (s *Subscription) part(js *streams.Client, stream, subject string) streams.Range {
	part, now := streams.Range{Stream: stream, Subject: subject, Since: s.Since}, js.State(stream)
	if !s.Replay && s.Since.IsZero() {
		part.After = streams.Cursor{Sequence: now.LastSeq, Time: now.LastTime}
	}
	if s.StopAtEnd {
		part.Until = max(now.LastSeq, 1)
	}
	return part
}

// subject is as much of the choice as one filter can say: servers before 2.10
// take no more.
func (s *Subscription) subject(stream string) string {
	bank, source := "*", "*"
	if s.Bank != "" {
		bank = SafeName((&Message{Bank: s.Bank}).BankName())
	}
	if len(s.Sources) == 1 {
		source = SafeName(s.Sources[0])
	}
	return streams.Subject(stream, bank, source)
}

// filter makes the rest of the choice, before a message costs any decoding.
func (s *Subscription) filter() func(subject string) bool {
	sources := map[string]bool{}
	for _, source := range s.Sources {
		sources[SafeName(source)] = true
	}
	return func(subject string) bool {
		source := subject[strings.LastIndexByte(subject, '.')+1:]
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
