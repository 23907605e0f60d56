package filters

import (
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/kinesix/kinesix/internal/kernel/dense"
)

// Score is how well a bank does on some samples. No measure depends on the scale
// of the whole bank.
type Score struct {
	// VarianceKept is the share of the inputs' variance that the best linear decoder
	// of these samples gets back from the outputs.
	VarianceKept float64
	// ReconstructionError is the RMS error left by the bank's own pseudo-inverse,
	// which knows the samples' mean and nothing else, over the inputs' RMS deviation.
	ReconstructionError float64
	// MutualInformation is the mean over pairs of outputs, in bits.
	MutualInformation float64
	// NoiseGain is the outputs' mean noise-to-signal power over the inputs', for
	// independent noise of equal power in every input. Below 1, the bank suppresses it.
	NoiseGain float64
	// FineNoiseGain is NoiseGain for noise in the finest scale alone, every sixth input.
	FineNoiseGain float64
}

// Score measures a bank on the samples.
func (s *Samples) Score(bank *Bank) (Score, error) {
	if bank.Inputs() != s.Inputs() {
		return Score{}, fmt.Errorf("bank %s takes %d inputs, but the samples have %d", bank.name, bank.Inputs(), s.Inputs())
	}
	_, covariance := s.moments.Result()
	total := mat.Trace(covariance)
	if total == 0 {
		return Score{}, fmt.Errorf("the %d samples do not vary", s.Count())
	}
	span := whitened(bank.weights, dense.Identity(s.Inputs()))
	projected := mat.Trace(dense.Product(dense.Product(span, covariance), span.T()))
	return Score{
		VarianceKept:        varianceKept(covariance, bank.weights),
		ReconstructionError: math.Sqrt(max(0, 1-projected/total)),
		MutualInformation:   mutualInformation(s.kept.outputs(bank, 1)),
		NoiseGain:           noiseGain(bank.weights, covariance, 1),
		FineNoiseGain:       noiseGain(bank.weights, covariance, Scales),
	}, bank.Suits(s.Model)
}

// whitened returns filters, a row each, that span the columns of weights and whose
// outputs are white under covariance. Outputs that do not vary give a row of zeros.
func whitened(weights, covariance mat.Matrix) *mat.Dense {
	inputs, _ := weights.Dims()
	principal, err := principalOf(weights.T(), make([]float64, inputs), covariance)
	if err != nil || principal.Rank == 0 {
		return mat.NewDense(1, inputs, nil)
	}
	whitening, _ := principal.Whitening(principal.Rank) // within the rank, it cannot fail
	return dense.Product(whitening, weights.T())
}

func varianceKept(covariance, weights mat.Matrix) float64 {
	explained := mat.Norm(dense.Product(whitened(weights, covariance), covariance), 2)
	return min(1, explained*explained/mat.Trace(covariance))
}

// noiseGain spreads noise as strong as the signal over every stride-th input.
func noiseGain(weights *mat.Dense, covariance mat.Matrix, stride int) float64 {
	inputs, outputs := weights.Dims()
	power := mat.Trace(covariance) / float64((inputs+stride-1)/stride)
	var sum float64
	for j := range outputs {
		var noise float64
		for i := 0; i < inputs; i += stride {
			noise += power * weights.At(i, j) * weights.At(i, j)
		}
		if noise > 0 {
			sum += noise / mat.Inner(weights.ColView(j), covariance, weights.ColView(j))
		}
	}
	return sum / float64(outputs)
}

// GaussianOutputs counts the bank's outputs that the samples cannot tell from
// Gaussian noise. ICA cannot separate two or more of them: how it mixes them is chance.
func (s *Samples) GaussianOutputs(bank *Bank) int {
	// The Jarque-Bera statistic of a Gaussian is about 2, or some tens along the
	// directions that ICA has searched out.
	const limit = 50
	count := func(stride int) (gaussian int) {
		for _, y := range s.kept.outputs(bank, stride) {
			if skew, kurtosis := stat.Skew(y, nil), stat.ExKurtosis(y, nil); float64(len(y))*(skew*skew/6+kurtosis*kurtosis/24) < limit {
				gaussian++
			}
		}
		return gaussian
	}
	if count(1+s.kept.size/chunkSamples) == 0 { // a few samples usually settle it
		return 0
	}
	return count(1)
}

const maxBins = 32

// mutualInformation counts pairs of outputs in bins of equal frequency, and takes
// off the bias of counting (Miller and Madow).
func mutualInformation(outputs [][]float64) float64 {
	n, width := len(outputs[0]), len(outputs)
	if width < 2 {
		return 0
	}
	bins := min(maxBins, max(2, int(math.Sqrt(float64(n)/20))))
	binned := make([][]uint8, width)
	for j := range binned {
		binned[j] = quantiles(outputs[j], bins)
	}
	var sum float64
	for j, a := range binned {
		for _, b := range binned[:j] {
			var joint [maxBins * maxBins]int
			var countA, countB [maxBins]int
			for i := range a {
				joint[int(a[i])*maxBins+int(b[i])]++
				countA[a[i]]++
				countB[b[i]]++
			}
			sum += entropy(countA[:], n) + entropy(countB[:], n) - entropy(joint[:], n)
		}
	}
	return max(0, sum/float64(width*(width-1)/2))
}

// quantiles returns the bin of each value. Equal values share a bin.
func quantiles(values []float64, bins int) []uint8 {
	sorted, edges := slices.Clone(values), make([]float64, bins-1)
	slices.Sort(sorted)
	for i := range edges {
		edges[i] = sorted[(i+1)*len(values)/bins]
	}
	binned := make([]uint8, len(values))
	for i, v := range values {
		bin, _ := slices.BinarySearch(edges, v)
		binned[i] = uint8(bin)
	}
	return binned
}

func entropy(counts []int, n int) (bits float64) {
	occupied := 0
	for _, count := range counts {
		if share := float64(count) / float64(n); count > 0 {
			bits -= share * math.Log2(share)
			occupied++
		}
	}
	return bits + float64(occupied-1)/(2*float64(n)*math.Ln2)
}
