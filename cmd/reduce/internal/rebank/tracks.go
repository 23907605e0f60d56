package rebank

import (
	"bytes"
	"compress/flate"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/hashicorp/golang-lru/v2/simplelru"

	"github.com/kinesix/kinesix/feed"
	"github.com/kinesix/kinesix/internal/app/holdback"
)

// A track is forgotten once this many others have been active since its last
// message, which only happens if its publisher died.
const maxTracks = 5000

// track is a run that has not ended.
type track struct {
	holdback.Gate
	Frames int `json:"frames,omitempty"` // republished so far
}

// trim bounds what is held of a still scene. Its start would have opened the gate
// if it had channels, unless version 0.1.0 stored it or reading began midway.
func (t *track) trim() {
	const clipFrames, liveFrames = 1000, 10
	if n := len(t.Held); !t.Open && (n > clipFrames || n > liveFrames && t.Held[0].Live) {
		t.Held = t.Held[:n-1]
	}
}

type tracks struct {
	*simplelru.LRU[feed.Track, *track]
}

func (t tracks) get(key feed.Track) *track {
	found, ok := t.Get(key)
	if !ok {
		found = new(track)
		t.Add(key, found)
	}
	return found
}

// save compresses, so that a thousand cameras starting at once fit in a checkpoint.
func (t tracks) save() ([]byte, error) {
	all := map[feed.Track]*track{}
	for _, key := range t.Keys() {
		all[key], _ = t.Peek(key)
	}
	var saved bytes.Buffer
	deflater, _ := flate.NewWriter(&saved, flate.BestSpeed) // Only an unknown level fails.
	err := errors.Join(json.NewEncoder(deflater).Encode(all), deflater.Close())
	return saved.Bytes(), err
}

// restoreTracks takes nothing, or what save gave.
func restoreTracks(saved []byte) (tracks, error) {
	var all map[feed.Track]*track
	if err := json.NewDecoder(flate.NewReader(bytes.NewReader(saved))).Decode(&all); err != nil && len(saved) > 0 {
		return tracks{}, fmt.Errorf("the checkpoint is not that of reduce serve: %w", err)
	}
	recent, err := simplelru.NewLRU[feed.Track, *track](maxTracks, nil)
	for key, track := range all {
		recent.Add(key, track)
	}
	return tracks{recent}, err
}
