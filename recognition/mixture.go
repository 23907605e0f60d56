package recognition

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/kinesix/kinesix/internal/kernel/vec"
)

// mixture is a Gaussian mixture with diagonal variances: the words for one kind of
// descriptor. Every word has a twin, its mirror image, which is not stored. That makes
// the Fisher vector of a mirrored clip a reordering of the clip's own.
type mixture struct {
	// Mirror is -1 for each number of a descriptor that changes sign in a mirror image, else 1.
	Mirror []float32 `json:"mirror"`
	Words  []word    `json:"words"`

	// scorer has a column for each word, and then for each twin. Its product with the
	// powers of a descriptor is the logarithm of that word's density.
	scorer []float32
}

type word struct {
	Weight    float32   `json:"weight"`
	Mean      []float32 `json:"mean"`
	Deviation []float32 `json:"deviation"`
}

// moments are the sums, over the descriptors that a word explains, of their powers:
// each number, each number's square, and 1.
type moments []float32

func (m moments) count() float32 { return m[len(m)-1] }

// powers is the length of moments.
func (m *mixture) powers() int { return 2*len(m.Mirror) + 1 }

// halfLen is the length of each half of a Fisher vector.
func (m *mixture) halfLen() int { return 2 * len(m.Mirror) * len(m.Words) }

func (m *mixture) prepare() {
	width, columns := len(m.Mirror), 2*len(m.Words)
	m.scorer = make([]float32, m.powers()*columns)
	for k, w := range m.Words {
		twin, constant := k+len(m.Words), math.Log(float64(w.Weight))
		set := func(row int, value, sign float32) {
			m.scorer[row*columns+k], m.scorer[row*columns+twin] = value, sign*value
		}
		for i, mean := range w.Mean {
			variance := w.Deviation[i] * w.Deviation[i]
			set(i, mean/variance, m.Mirror[i])
			set(width+i, -0.5/variance, 1)
			constant -= float64(mean*mean/variance)/2 + math.Log(float64(w.Deviation[i]))
		}
		set(2*width, float32(constant), 1)
	}
}

// gather shares descriptors, which lie back to back, among the words. It returns the
// moments of each word, and then those of each twin as seen in the mirror. The shares go by
// the words' densities, raised to the power sharpness.
func (m *mixture) gather(descriptors []float32, sharpness float32) []moments {
	const negligible = 1e-3
	width, words := len(m.Mirror), len(m.Words)
	sums := slices.Collect(slices.Chunk(make(moments, 2*words*m.powers()), m.powers()))
	powers, shares := make([]float32, m.powers()), make([]float32, 2*words)
	powers[2*width] = 1
	for descriptor := range slices.Chunk(descriptors, width) {
		copy(powers, descriptor)
		vec.Mul(powers[width:2*width], descriptor, descriptor)
		vec.Convolve(shares, m.scorer, len(shares), powers)
		vec.Affine(shares, shares, sharpness, -sharpness*slices.Max(shares))
		vec.Exp(shares, shares)
		total := vec.Sum(shares)
		for k, share := range shares {
			if share > negligible {
				vec.Combine(sums[k], sums[k], powers, 1, share/total)
			}
		}
	}
	for _, twin := range sums[words:] {
		vec.Mul(twin[:width], twin, m.Mirror)
	}
	return sums
}

// encode writes the improved Fisher vector of the descriptors (Perronnin, Sánchez and
// Mensink, 2010), with the given length, as two halves: the even one is the same for a
// mirror image, and the odd one changes sign.
func (m *mixture) encode(even, odd, descriptors []float32, length float32) {
	// The words were learned on other footage, so none should claim a descriptor too surely.
	const sharpness = 0.5
	sums, size := m.gather(descriptors, sharpness), 2*len(m.Mirror)
	own, twin := make([]float32, size), make([]float32, size)
	for k, w := range m.Words {
		w.gradient(own, sums[k])
		w.gradient(twin, sums[k+len(m.Words)])
		vec.Combine(even[k*size:][:size], own, twin, 1, 1)
		vec.Combine(odd[k*size:][:size], own, twin, 1, -1)
	}
	if norm := sqrt(vec.Dot(even, even) + vec.Dot(odd, odd)); norm > 0 {
		vec.Affine(even, even, length/norm, 0)
		vec.Affine(odd, odd, length/norm, 0)
	}
}

// gradient says how the word's mean and deviation would have to change to fit its
// descriptors. The signed square root stops one repeated descriptor from drowning the rest.
func (w word) gradient(dst []float32, sums moments) {
	width, count, rarity := len(w.Mean), sums.count(), 1/sqrt(w.Weight)
	for i, mean := range w.Mean {
		offset, deviation := sums[i]-mean*count, w.Deviation[i]
		squares := sums[width+i] - mean*(sums[i]+offset)
		dst[i] = signedRoot(rarity * offset / deviation)
		dst[width+i] = signedRoot(rarity / math.Sqrt2 * (squares/(deviation*deviation) - count))
	}
}

// learnMixture fits so many words, twins not counted, by expectation maximisation.
func learnMixture(descriptors, mirror []float32, words int) *mixture {
	const rounds = 20
	// Words are kept this wide, as a share of the whole variance, so that they also suit
	// footage unlike the footage that they were learned on.
	const leastVariance = 0.03

	width, random := len(mirror), rand.New(rand.NewPCG(1, 1))
	m := &mixture{Mirror: mirror, Words: []word{{0.5, make([]float32, width), slices.Repeat([]float32{1}, width)}}}
	m.refit(descriptors, make([]float32, width))
	whole, floor := m.Words[0], make([]float32, width)
	vec.Mul(floor, whole.Deviation, whole.Deviation)
	vec.Affine(floor, floor, leastVariance, 0)

	m.Words = nil
	for range words {
		start := descriptors[random.IntN(len(descriptors)/width)*width:][:width]
		m.Words = append(m.Words, word{0.5 / float32(words), slices.Clone(start), slices.Clone(whole.Deviation)})
	}
	for range rounds {
		m.refit(descriptors, floor)
	}
	m.prepare()
	return m
}

// refit is one round of expectation maximisation.
func (m *mixture) refit(descriptors, floor []float32) {
	const tiny = 1e-6
	m.prepare()
	sums, width := m.gather(descriptors, 1), len(m.Mirror)
	for k := range m.Words {
		w, sum := &m.Words[k], sums[k]
		vec.Combine(sum, sum, sums[k+len(m.Words)], 1, 1)
		count := sum.count() + tiny
		w.Weight = count / float32(2*len(descriptors)/width)
		for i := range w.Mean {
			w.Mean[i] = sum[i] / count
			w.Deviation[i] = sqrt(max(sum[width+i]/count-w.Mean[i]*w.Mean[i], tiny) + floor[i])
		}
	}
}

func sqrt(x float32) float32 { return float32(math.Sqrt(float64(x))) }

func signedRoot(x float32) float32 {
	return float32(math.Copysign(math.Sqrt(math.Abs(float64(x))), float64(x)))
}
