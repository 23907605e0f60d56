package feed

import (
	"errors"
	"os"
	"testing"

	"github.com/kinesix/kinesix/internal/bus/streams"
)

func TestStoredPlace(t *testing.T) {
	data, err := os.ReadFile("testdata/place1.json")
	if err != nil {
		t.Fatal(err)
	}
	var p place
	if err := p.decode(data); err != nil {
		t.Fatal(err)
	}
	r, s := &reader{name: streams.Clips}, newSorter(true)
	p.restore(r, s)
	track := (&Message{Run: "r1", Source: "street", Bank: "orthonormal@3fa1c2"}).Track()
	if r.at.Sequence != 14 || s.tracks[track] == nil || s.tracks[track].last != 12 {
		t.Errorf("resuming after %+v with %v, want 14 with frame 12 of track %d", r.at, s.tracks, track)
	}
	if err := new(place).decode([]byte(`{"version":2}`)); !errors.Is(err, ErrNewerSchema) {
		t.Errorf("version 2: %v", err)
	}
}
