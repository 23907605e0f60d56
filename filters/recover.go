package filters

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/kinesix/kinesix/internal/kernel/dense"
)

// DefaultRecoveryTolerance allows for features written with three digits, as the paper's are.
const DefaultRecoveryTolerance = 0.01

// Recoverer works back from a bank's features to its channels, which are never
// negative. A channel's signature is its row of the weights. Any number of
// goroutines may share a Recoverer.
type Recoverer struct {
	bank      *Bank
	tolerance float64
	offset    []float64  // the features of no activity, negated
	rounding  float64    // what undoing the mean leaves of float32 features
	gram      *mat.Dense // products of signatures
}

// Estimate is one explanation of some features.
type Estimate struct {
	// Active lists the channels in rising order, and Amplitudes their values.
	Active     []int     `json:"active"`
	Amplitudes []float64 `json:"amplitudes"`
	// Residual is the share of the features' length that is left unexplained.
	Residual float64 `json:"residual"`
}

// Recovery is the best estimate, with what speaks against it.
type Recovery struct {
	Estimate
	// Doubt says why the answer is ambiguous. It is empty if it is not.
	Doubt string `json:"doubt,omitempty"`
	// Rivals have as many channels and fit as well, to within the tolerance.
	Rivals []Estimate `json:"rivals,omitempty"`
}

// Ambiguous reports whether the features fail to single out the estimate.
func (r Recovery) Ambiguous() bool { return r.Doubt != "" }

// NewRecoverer takes the residual that counts as a fit; 0 stands for DefaultRecoveryTolerance.
func NewRecoverer(bank *Bank, tolerance float64) (*Recoverer, error) {
	if bank.Inputs() > Channels {
		return nil, fmt.Errorf("recovery works on at most %d channels, and %s has %d", Channels, bank.name, bank.Inputs())
	}
	return &Recoverer{
		bank:      bank,
		tolerance: cmp.Or(tolerance, DefaultRecoveryTolerance),
		offset:    dense.Product(mat.NewDense(1, bank.Inputs(), bank.mean), bank.weights).RawMatrix().Data,
		rounding:  1e-7 * floats.Norm(bank.mean, 2) * mat.Norm(bank.weights, 2),
		gram:      dense.Product(bank.weights, bank.weights.T()),
	}, nil
}

const (
	doubtSilent = "the features are zero: no channel is active, or active channels cancel"
	doubtRivals = "other channels fit as well"
	doubtMany   = "so many channels are active that other mixtures give the same features"
	doubtMisfit = "the features do not fit"
)

// Single returns the one channel that explains the features best. If its amplitude
// is known, which tells parallel signatures apart, pass it; otherwise pass 0.
func (r *Recoverer) Single(features []float32, amplitude float64) Recovery {
	return r.single(r.target(features), amplitude)
}

func (r *Recoverer) single(t *target, amplitude float64) Recovery {
	if t.squared == 0 {
		return Recovery{Doubt: doubtSilent}
	}
	estimates := make([]Estimate, r.bank.Inputs())
	for c := range estimates {
		power, a := r.gram.At(c, c), amplitude
		if a == 0 && power > 0 {
			a = max(0, t.products[c]/power)
		}
		estimates[c] = Estimate{[]int{c}, []float64{a}, t.residual(a * (2*t.products[c] - a*power))}
	}
	return r.choose(estimates)
}

// Sparse returns the fewest channels that explain the features. It tries every set
// of up to three; past that it gives a non-negative least-squares estimate, which is
// ambiguous. No method can see channels that cancel each other.
func (r *Recoverer) Sparse(features []float32) Recovery { return r.sparse(r.target(features)) }

func (r *Recoverer) sparse(t *target) Recovery {
	if t.squared == 0 {
		return Recovery{Doubt: doubtSilent}
	}
	// With more channels than half the outputs, a fit is no evidence.
	for size := 1; size <= min(3, max(1, r.bank.Outputs()/2)); size++ {
		if fits := t.search(nil, make([]int, 0, size), r.tolerance); len(fits) > 0 {
			return r.choose(fits)
		}
	}
	estimate := t.leastSquares()
	if estimate.Residual > r.tolerance {
		return Recovery{Estimate: estimate, Doubt: doubtMisfit}
	}
	return Recovery{Estimate: estimate, Doubt: doubtMany}
}

func (r *Recoverer) choose(estimates []Estimate) Recovery {
	// Rounding must not decide between exact fits: the smaller total comes first.
	const exact = 1e-6
	slices.SortStableFunc(estimates, func(a, b Estimate) int {
		return cmp.Or(cmp.Compare(max(a.Residual, exact), max(b.Residual, exact)), cmp.Compare(floats.Sum(a.Amplitudes), floats.Sum(b.Amplitudes)))
	})
	best := Recovery{Estimate: estimates[0]}
	for _, rival := range estimates[1:] {
		if rival.Residual <= best.Residual+r.tolerance {
			best.Rivals, best.Doubt = append(best.Rivals, rival), doubtRivals
		}
	}
	if best.Residual > r.tolerance {
		best.Doubt = doubtMisfit
	}
	return best
}

// target undoes the bank's mean. It panics unless there is a feature for each output.
func (r *Recoverer) target(features []float32) *target {
	y := dense.Convert[float64](features)
	floats.Add(y, r.offset)
	if floats.Norm(y, 2) <= r.rounding {
		clear(y)
	}
	return r.targetOf(y)
}

func (r *Recoverer) targetOf(y []float64) *target {
	t := &target{gram: r.gram, squared: floats.Dot(y, y), products: make([]float64, r.bank.Inputs())}
	for c := range t.products {
		t.products[c] = floats.Dot(y, r.bank.weights.RawRowView(c))
	}
	return t
}

// PairClass is the paper's name for what two equally active channels do to each other.
type PairClass string

// The classes of pairs.
const (
	Independent PairClass = "independent" // both come back, and no other pair fits
	Dominant    PairClass = "dominant"    // the sum is ambiguous, and reads as the nearest single channel
	Anti        PairClass = "anti"        // they cancel
)

// Pair describes two equally active channels.
type Pair struct {
	A, B  int
	Class PairClass
	// ReadsAs, for a dominant pair, is the single channel nearest to the sum, or
	// several if they tie.
	ReadsAs []int
}

// Pairs classifies every pair of channels.
func (r *Recoverer) Pairs() (pairs []Pair) {
	for a := range r.bank.Inputs() {
		for b := a + 1; b < r.bank.Inputs(); b++ {
			pairs = append(pairs, r.pair(a, b))
		}
	}
	return pairs
}

func (r *Recoverer) pair(a, b int) Pair {
	t := r.targetOf(floats.AddTo(make([]float64, r.bank.Outputs()), r.bank.weights.RawRowView(a), r.bank.weights.RawRowView(b)))
	if math.Sqrt(t.squared) <= r.tolerance*math.Sqrt(r.gram.At(a, a)) {
		return Pair{A: a, B: b, Class: Anti}
	}
	if found := r.sparse(t); !found.Ambiguous() && slices.Equal(found.Active, []int{a, b}) {
		return Pair{A: a, B: b, Class: Independent}
	}
	nearest := r.single(t, 0)
	for _, tie := range nearest.Rivals {
		nearest.Active = append(nearest.Active, tie.Active...)
	}
	return Pair{A: a, B: b, Class: Dominant, ReadsAs: nearest.Active}
}
