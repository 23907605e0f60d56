package feed

import (
	"errors"
	"fmt"
	"math"

	"github.com/kinesix/kinesix/internal/file/contentid"
)

// The bank and the motion model that Direction and Speed are worked out for.
const (
	orthonormalBank = "orthonormal@ea42f8"
	defaultModel    = "default@4b6834"
)

// speedGain is the length of (y3 - y4, y3 + y4) for motion of one shorter side of
// the picture a second, which is 120 cells of the grid in 30 reference frames.
// Each scale sees half the speed of the one before, and has the bank's weight.
const speedGain = 120.0 / 30 * 2 * (0.258/2 + 0.0329/4 + 0.129/16 + 0.386/32)

// ErrWrongBank is wrapped when features cannot be read as a direction or a speed.
var ErrWrongBank = errors.New("the features do not give that")

// Direction returns the way that one of the frame's samples moves, in degrees
// anticlockwise from rightward: 90 is up, and the range is 0 to 360. It means
// little where Speed is near 0. It holds only for the orthonormal bank.
func (m *Message) Direction(s Sample) (float64, error) {
	right, up, err := m.motion(s)
	return math.Mod(360+math.Atan2(up, right)*180/math.Pi, 360), err
}

// Speed estimates how fast one of the frame's samples moves, in the frame's
// pixels a second. It holds only for the orthonormal bank on the default preset's
// motion model.
func (m *Message) Speed(s Sample) (float64, error) {
	right, up, err := m.motion(s)
	if err == nil && !contentid.Same(m.Model, defaultModel) {
		return 0, fmt.Errorf("%w: speed needs the motion model %s, not %s", ErrWrongBank, defaultModel, m.Model)
	}
	return math.Hypot(right, up) / speedGain * float64(min(m.Width, m.Height)), err
}

func (m *Message) motion(s Sample) (right, up float64, err error) {
	if !contentid.Same(m.Bank, orthonormalBank) {
		return 0, 0, fmt.Errorf("%w: direction and speed need the bank %s, not %s", ErrWrongBank, orthonormalBank, m.Bank)
	}
	if len(s.Features) != 6 {
		return 0, 0, fmt.Errorf("%w: the sample has %d, not 6", ErrWrongBank, len(s.Features))
	}
	y3, y4 := float64(s.Features[2]), float64(s.Features[3])
	return y3 - y4, y3 + y4, nil
}

// Mean returns the average of the frame's samples, without their optional values,
// or false if it has none. Its Direction is steadier than any one sample's.
func (m *Message) Mean() (Sample, bool) {
	if len(m.Samples) == 0 {
		return Sample{}, false
	}
	mean, share := Sample{Features: make([]float32, len(m.Samples[0].Features))}, 1/float32(len(m.Samples))
	for _, s := range m.Samples {
		mean.X += float32(share * s.X)
		mean.Y += float32(share * s.Y)
		mean.VX += float32(share * s.VX)
		mean.VY += float32(share * s.VY)
		mean.Saliency += float32(share * s.Saliency)
		for i := range min(len(s.Features), len(mean.Features)) {
			mean.Features[i] += float32(share * s.Features[i])
		}
	}
	return mean, true
}
