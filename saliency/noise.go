package saliency

// Noise is the squared change, at the map's level, that no velocity explains.
const (
	greyLevel = 1.0 / 255

	// leastNoise is about what rounding to eight bits leaves.
	leastNoise = 0.08 * greyLevel * 0.08 * greyLevel
	noiseRate  = 0.1 // at which the usual noise is learned, for each step

	// An encoder's worst frames raise the floor by this share of their noise, up to
	// loudestPulse, and it fades by pulseKept each step, which halves it in 140.
	pulseShare   = 0.5
	loudestPulse = 1.5 * greyLevel * 1.5 * greyLevel
	pulseKept    = 0.995
)

// noise is what a source has shown of its noise. The zero value knows nothing.
type noise struct {
	usual  float32 // a running mean of the steps' medians
	latest float32
	// pulse remembers a poor encoder's key frames. Between those it copies most of the
	// picture and touches up a block here and there, which the median never sees.
	pulse float32
}

// learn takes a step's median.
func (n *noise) learn(median float32) {
	if n.usual == 0 {
		n.usual = median
	}
	n.usual = max(n.usual+float32(noiseRate*(min(median, 4*n.usual)-n.usual)), leastNoise)
	n.latest = median
}

// learnPulse takes the upper quartile of the still parts of a still camera's step.
func (n *noise) learnPulse(quartile float32) {
	n.pulse = max(pulseKept*n.pulse, min(pulseShare*quartile, loudestPulse))
}

// typical is the noise to expect in the latest step.
func (n *noise) typical() float32 { return max(n.usual, n.latest, leastNoise) }

// floor is the least noise that any part of the picture is taken to have.
func (n *noise) floor() float32 { return max(n.typical(), n.pulse) }
