package feed

import (
	"errors"
	"os"
	"testing"

	"github.com/kinesix/kinesix/internal/bus/streams"
)

func TestStoredCheckpoint(t *testing.T) {
	data, err := os.ReadFile("testdata/place1.json")
	if err != nil {
		t.Fatal(err)
	}
	var p checkpoint
	if err := p.decode(data); err != nil {
		t.Fatal(err)
	}
	r := &reader{sorter: newSorter(true, nil), Range: streams.Range{Stream: streams.Clips}}
	p.restore(r)
	track, ok := r.tracks.Get((&Message{Run: "r1", Source: "street", Bank: "orthonormal@3fa1c2"}).Track())
	if r.After.Sequence != 14 || !ok || track.last != 12 {
		t.Errorf("resuming after %+v with %+v, want 14 with frame 12", r.After, track)
	}
	if err := new(checkpoint).decode([]byte(`{"version":2}`)); !errors.Is(err, ErrNewerSchema) {
		t.Errorf("version 2: %v", err)
	}
}
