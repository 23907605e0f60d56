package queue

import (
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/kinesix/kinesix/feed"
	"github.com/kinesix/kinesix/pipeline"
)

// version is that of jobs and of their records. Version 2 only adds settings, which a
// worker that knows version 1 would pass over in silence.
const version = 2

// Clip is a file to analyse.
type Clip struct {
	// Source names its messages, and is unique within a run.
	Source string `json:"source"`
	// Path is absolute, and the same on every worker.
	Path string `json:"path"`
}

// Ticket identifies a submitted clip.
type Ticket struct {
	Version int    `json:"version"`
	Run     string `json:"run"`
	Index   int    `json:"index"`
	Clip
	Submitted time.Time `json:"submitted"`
}

func (t Ticket) key() string { return fmt.Sprintf("%s.%d", t.Run, t.Index) }

// job is a message on the queue. It holds all that decides the numbers, so that
// every try, on any worker, gives the same frames.
type job struct {
	Ticket
	Settings pipeline.Description `json:"settings"`
}

// decode reads a job or a record.
func decode(data []byte, into any) error {
	var stored struct{ Version int }
	if err := json.Unmarshal(data, &stored); err != nil {
		return err
	}
	switch {
	case stored.Version > version:
		return fmt.Errorf("the queue holds an entry of version %d: %w", stored.Version, feed.ErrNewerSchema)
	case stored.Version < 1:
		return errors.New("it has no version")
	}
	return json.Unmarshal(data, into)
}
