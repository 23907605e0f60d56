package rebank

import (
	"bytes"
	"compress/flate"
	"encoding/json"
	"fmt"
	"maps"

	"github.com/kinesix/kinesix/feed"
)

const (
	// A track is forgotten once this many newer ones have come since its last
	// message, which only happens if its publisher died.
	maxTracks = 5000
	// maxKept is far more frames without samples than a source begins with.
	maxKept = 1000
)

// track is a run that has not ended. Only its first samples show whether it
// carries channels, so what comes before them is kept until then.
type track struct {
	Carries bool            `json:"carries,omitempty"`
	Frames  int             `json:"frames,omitempty"` // republished so far
	Kept    []*feed.Message `json:"kept,omitempty"`
}

func (t *track) keep(m *feed.Message) {
	if len(t.Kept) < maxKept {
		t.Kept = append(t.Kept, m)
	}
}

// tracks has two generations. When the newer is full, the older is dropped.
type tracks struct {
	newer, older map[feed.Track]*track
	deflater     *flate.Writer
}

func (t *tracks) get(key feed.Track) *track {
	if found := t.newer[key]; found != nil {
		return found
	}
	found := t.older[key]
	if found == nil {
		found = new(track)
	}
	if len(t.newer) >= maxTracks {
		t.older, t.newer = t.newer, map[feed.Track]*track{}
	}
	t.newer[key] = found
	return found
}

func (t *tracks) forget(key feed.Track) {
	delete(t.newer, key)
	delete(t.older, key)
}

// save compresses, so that a thousand cameras starting at once fit in a place.
func (t *tracks) save() ([]byte, error) {
	all := map[feed.Track]*track{}
	maps.Copy(all, t.older)
	maps.Copy(all, t.newer)

	var saved bytes.Buffer
	t.deflater.Reset(&saved)
	if err := json.NewEncoder(t.deflater).Encode(all); err != nil {
		return nil, err
	}
	err := t.deflater.Close()
	return saved.Bytes(), err
}

// restore must come first. Its argument is empty or from save.
func (t *tracks) restore(saved []byte) (err error) {
	t.newer = map[feed.Track]*track{}
	if t.deflater, err = flate.NewWriter(nil, flate.BestSpeed); err != nil || len(saved) == 0 {
		return err
	}
	if err := json.NewDecoder(flate.NewReader(bytes.NewReader(saved))).Decode(&t.older); err != nil {
		return fmt.Errorf("the stored place is not that of reduce serve: %w", err)
	}
	return nil
}
