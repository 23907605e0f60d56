package gabor

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/kinesix/kinesix/filters/ica"
	"github.com/kinesix/kinesix/internal/file/atomicfile"
)

const checkpointVersion = 1

// ErrOtherTask is the refusal to resume from another run's checkpoint.
var ErrOtherTask = errors.New("the checkpoint is from other pictures or settings")

// Checkpoint is what Learn needs to go on from where it stopped.
type Checkpoint struct {
	Version int `json:"version"`
	// Task is a hash of the patches and of the settings that must not change.
	Task string `json:"task"`
	// Rounds and Iterations count those done.
	Rounds     int `json:"rounds"`
	Iterations int `json:"iterations"`
	// Unmixing acts on whitened patches, and has a row for each filter.
	Unmixing []float64 `json:"unmixing"`
}

// newCheckpoint starts from the whitening filters themselves, at about the gain at
// which either nonlinearity settles on photographs.
func newCheckpoint(pixels, patches int, mean []float64, f ica.Nonlinearity, rounds int) Checkpoint {
	task := sha256.Sum256(fmt.Append(nil, patches, mean, f, rounds))
	c := Checkpoint{Version: checkpointVersion, Task: fmt.Sprintf("%x", task[:8]), Unmixing: make([]float64, pixels*pixels)}
	for i := range pixels {
		c.Unmixing[i*pixels+i] = 2
	}
	return c
}

// Save writes the checkpoint as JSON, whole or not at all.
func (c Checkpoint) Save(path string) error {
	return atomicfile.Write(path, nil, func(w io.Writer) error { return json.NewEncoder(w).Encode(c) })
}

// LoadCheckpoint reads what Save wrote.
func LoadCheckpoint(path string) (*Checkpoint, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	var c Checkpoint
	switch err := json.Unmarshal(data, &c); {
	case c.Version > checkpointVersion:
		return nil, fmt.Errorf("%s: checkpoint version %d is newer than this program", path, c.Version)
	case err != nil:
		return nil, fmt.Errorf("%s is not a checkpoint: %w", path, err)
	case c.Version < 1 || c.Rounds < 0 || c.Iterations < 0:
		return nil, fmt.Errorf("%s is not a checkpoint", path)
	}
	return &c, nil
}
