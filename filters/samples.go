package filters

import (
	"fmt"
	"math"
	"math/rand/v2"
	"sync"

	"github.com/kinesix/kinesix/filters/ica"
	"github.com/kinesix/kinesix/internal/kernel/vec"
)

const (
	// DefaultReservoir is four times the paper's 65,000 samples.
	DefaultReservoir = 260_000
	// MaxInputs is the most values that a sample may have.
	MaxInputs = 1024

	// defaultReservoirValues caps the default reservoir of a wide table at 64 MB.
	defaultReservoirValues = 16 << 20
	chunkSamples           = 4096
)

// Samples summarises any number of samples in bounded memory: the exact mean and
// covariance of them all, and a uniform random choice of them for ICA.
type Samples struct {
	// Model and Sources say where the samples came from. Fit copies them to the bank's Origin.
	Model   string
	Sources []string

	seed    uint64
	moments *ica.Moments
	kept    reservoir
}

// NewSamples returns an empty summary of samples with the given number of values.
// It keeps at most keep of them; 0 stands for DefaultReservoir. The seed decides
// which, and where FastICA starts.
func NewSamples(inputs, keep int, seed uint64) (*Samples, error) {
	if inputs < 1 || inputs > MaxInputs {
		return nil, fmt.Errorf("samples have %d values each, and the limit is %d: a table needs one row per sample", inputs, MaxInputs)
	}
	if keep <= 0 {
		keep = min(DefaultReservoir, defaultReservoirValues/inputs)
	}
	return &Samples{
		seed:    seed,
		moments: ica.NewMoments(inputs),
		kept:    reservoir{width: inputs, capacity: keep, random: rand.New(rand.NewPCG(seed, 0x5a))},
	}, nil
}

// Inputs returns the number of values in a sample.
func (s *Samples) Inputs() int { return s.kept.width }

// Count returns the number of samples added.
func (s *Samples) Count() int64 { return s.moments.Count() }

// Add takes whole samples, one after another. If any value is NaN or infinite, it takes none.
func (s *Samples) Add(values []float32) error {
	width := s.Inputs()
	if len(values)%width != 0 {
		return fmt.Errorf("%d values are not whole samples of %d", len(values), width)
	}
	if !finite(vec.Sum(values)) {
		for i, v := range values {
			if !finite(v) {
				return fmt.Errorf("sample %d holds %g in column %d", s.Count()+int64(i/width)+1, v, i%width+1)
			}
		}
	}
	seen := s.Count()
	var copying sync.WaitGroup
	if len(values) > chunkSamples*width { // enough to be worth another core
		copying.Go(func() { s.kept.add(values, seen) })
	} else {
		s.kept.add(values, seen)
	}
	s.moments.Add(values)
	copying.Wait()
	return nil
}

func finite(v float32) bool { return math.Abs(float64(v)) <= math.MaxFloat32 }

// Principal returns the principal components of all the samples.
func (s *Samples) Principal() (*ica.Principal, error) { return ica.PCA(s.moments.Result()) }
