package filters

import (
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"regexp"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/kinesix/kinesix/internal/kernel/plane"
)

// The layout of the motion channels.
const (
	Directions = 4
	Scales     = plane.Scales
	Channels   = Directions * Scales
)

// Bank is a linear reduction: features = (channels - mean) x weights.
type Bank struct {
	name, id string
	mean     []float64
	weights  *mat.Dense // inputs x outputs
	origin   Origin
}

// Origin records how a bank was made. Fields that do not apply are zero.
type Origin struct {
	// Method is, for instance, "fastica", "pca" or "gram-schmidt".
	Method string `json:"method,omitempty"`
	// Model is the id of the motion model whose channels the bank was learned on.
	// A bank without one suits any.
	Model string `json:"model,omitempty"`
	// Base is the id of the bank that this one was built on.
	Base string `json:"base,omitempty"`
	// Inputs names the files or streams that the samples came from.
	Inputs  []string `json:"inputs,omitempty"`
	Samples int64    `json:"samples,omitempty"`
	// ICASamples is how many of the samples ICA saw.
	ICASamples int `json:"ica_samples,omitempty"`
	// Scheme is FastICA's (symmetric or deflation), or infomax's solver.
	Scheme     string  `json:"scheme,omitempty"`
	Contrast   string  `json:"contrast,omitempty"`
	Seed       uint64  `json:"seed,omitempty"`
	Tolerance  float64 `json:"tolerance,omitempty"`
	Iterations int     `json:"iterations,omitempty"`
	Restarts   int     `json:"restarts,omitempty"`
	// VarianceKept is the share of the samples' variance that the outputs explain.
	VarianceKept       float64   `json:"variance_kept,omitempty"`
	VarianceKeptByPart []float64 `json:"variance_kept_by_part,omitempty"`
	// Degree is that of a derived bank's polynomials.
	Degree int `json:"degree,omitempty"`
}

// New returns a bank with a copy of weights, one row per input and one column per
// output. A nil mean is zero. Characters of name that cannot stand in a NATS
// subject become underscores.
func New(name string, mean []float64, weights mat.Matrix, origin Origin) (*Bank, error) {
	inputs, _ := weights.Dims()
	if mean == nil {
		mean = make([]float64, inputs)
	}
	if len(mean) != inputs {
		return nil, fmt.Errorf("mean has %d numbers but weights has %d rows; each needs one per input", len(mean), inputs)
	}
	b := &Bank{name: subjectSafe(name), mean: slices.Clone(mean), weights: mat.DenseCopyOf(weights), origin: origin}

	hash := sha256.New()
	for _, v := range slices.Concat(b.mean, b.weights.RawMatrix().Data) {
		if math.IsNaN(v) || math.Abs(v) > math.MaxFloat32 {
			return nil, fmt.Errorf("mean and weights must be finite 32-bit numbers, not %g", v)
		}
		if v == 0 {
			v = 0 // -0 and 0 are the same bank
		}
		hash.Write(binary.LittleEndian.AppendUint64(nil, math.Float64bits(v)))
	}
	if mat.Norm(b.weights, 1) == 0 {
		return nil, errors.New("every weight is zero")
	}
	b.id = fmt.Sprintf("%s@%x", b.name, hash.Sum(nil)[:3])
	return b, nil
}

func subjectSafe(name string) string {
	if name == "" {
		return "bank"
	}
	return regexp.MustCompile(`[^\pL\pN_-]`).ReplaceAllString(name, "_")
}

// Name returns the name of a built-in bank, or of a bank's file without its extension.
func (b *Bank) Name() string { return b.name }

// ID returns the name, "@" and a short hash of the mean and weights.
func (b *Bank) ID() string { return b.id }

// Inputs returns the number of channels that the bank takes.
func (b *Bank) Inputs() int { return len(b.mean) }

// Outputs returns the number of features that the bank gives.
func (b *Bank) Outputs() int { return b.weights.RawMatrix().Cols }

// Mean returns a copy of what is subtracted from the channels.
func (b *Bank) Mean() []float64 { return slices.Clone(b.mean) }

// Weights returns a copy of the weights: one row per input, one column per output.
func (b *Bank) Weights() *mat.Dense { return mat.DenseCopyOf(b.weights) }

// Origin returns how the bank was made.
func (b *Bank) Origin() Origin { return b.origin }

// Apply writes the features of channels to dst without allocating. It panics
// unless their lengths are Outputs and Inputs.
func (b *Bank) Apply(dst, channels []float32) {
	if len(dst) != b.Outputs() || len(channels) != b.Inputs() {
		panic(fmt.Sprintf("filters: %s maps %d to %d, not %d to %d", b.id, b.Inputs(), b.Outputs(), len(channels), len(dst)))
	}
	weights, mean, j := b.weights.RawMatrix().Data, b.mean[:len(channels)], 0
	// Six sums at once hide the time that an addition takes. float64() keeps a product
	// from being fused with its sum on some processors and not on others.
	for ; j+6 <= len(dst); j += 6 {
		var s0, s1, s2, s3, s4, s5 float64
		for i, c := range channels {
			x, w := float64(c)-mean[i], (*[6]float64)(weights[i*len(dst)+j:])
			s0, s1, s2 = s0+float64(x*w[0]), s1+float64(x*w[1]), s2+float64(x*w[2])
			s3, s4, s5 = s3+float64(x*w[3]), s4+float64(x*w[4]), s5+float64(x*w[5])
		}
		*(*[6]float32)(dst[j:]) = [6]float32{float32(s0), float32(s1), float32(s2), float32(s3), float32(s4), float32(s5)}
	}
	for ; j < len(dst); j++ {
		var sum float64
		for i, c := range channels {
			sum += float64((float64(c) - mean[i]) * weights[i*len(dst)+j])
		}
		dst[j] = float32(sum)
	}
}
