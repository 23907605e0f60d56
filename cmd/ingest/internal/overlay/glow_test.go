package overlay

import (
	"image"
	"math/rand/v2"
	"testing"

	"github.com/kinesix/kinesix/saliency"
)

func glowing(m *saliency.Map, still bool) *image.RGBA {
	dst := image.NewRGBA(image.Rect(0, 0, m.Width, m.Height))
	glow(dst, m, still)
	return dst
}

func TestAFlatMapDoesNotWashThePicture(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, lowest := range []float32{0, 0.3, 0.9} {
		var m saliency.Map
		m.Reset(160, 120, 1)
		for i := range m.Values {
			m.Values[i] = lowest + (1-lowest)*random.Float32()
		}
		dst, tinted := glowing(&m, false), 0.0
		for i := range m.Values {
			if dst.Pix[4*i] > 0 {
				tinted += 1 / float64(len(m.Values))
			}
		}
		if tinted < 0.1 || tinted > mostTinted {
			t.Errorf("saliency from %v to 1 tints %.2f of the picture", lowest, tinted)
		}
	}
}

func TestAWeakPeakGlowsBesideAStrongOne(t *testing.T) {
	var m saliency.Map
	m.Reset(16, 12, 1)
	m.Values[0], m.Values[1] = 1, 0.05
	moving, still := glowing(&m, false), glowing(&m, true)
	if strong, weak, none := moving.Pix[0], moving.Pix[4], moving.Pix[8]; strong < 140 || weak < 25 || none != 0 || still.Pix[0] > strong/2 {
		t.Errorf("red is %d, %d and %d, and %d in a still frame", strong, weak, none, still.Pix[0])
	}
}
