package vec

import "encoding/binary"

// The weights of SumRows and of SumPixels are 0 or more and add up to at most these,
// which keeps their sums within 15 and 31 bits.
const (
	RowWeight   = 128
	PixelWeight = 1 << 14
)

// SumRows sets dst[i] to the sum over k of weights[k] * src[i + k*stride].
func SumRows(dst []int16, src []byte, stride int, weights []int16) {
	src = src[:len(dst)+(len(weights)-1)*stride]
	done := sumRowsVector(dst, src, stride, weights)
	// Four sums fit side by side in a word, since none overflows its 16 bits.
	const evenBytes = 0x00ff00ff00ff00ff
	for ; done+8 <= len(dst); done += 8 {
		var even, odd uint64
		for k, weight := range weights {
			eight := binary.LittleEndian.Uint64(src[done+k*stride:])
			even += uint64(weight) * (eight & evenBytes)
			odd += uint64(weight) * (eight >> 8 & evenBytes)
		}
		*(*[8]int16)(dst[done:]) = [8]int16{
			int16(even), int16(odd), int16(even >> 16), int16(odd >> 16),
			int16(even >> 32), int16(odd >> 32), int16(even >> 48), int16(odd >> 48),
		}
	}
	for i := done; i < len(dst); i++ {
		dst[i] = 0
		for k, weight := range weights {
			dst[i] += weight * int16(src[i+k*stride])
		}
	}
}

// PixelSlack is how many values past its last pair of pixels SumPixels may read.
const PixelSlack = 2

// SumPixels shrinks a row of pixels with three values each. Output i is the
// weighted sum of the pixels from src[starts[i]] on, times the 3x3 matrix mix,
// whose rows give a, b and c. The pixels go in pairs: weights[k*len(a)+i] is for
// output i's pair k. The starts are 0 or more and never fall.
func SumPixels(a, b, c []float32, src []int16, starts []int32, weights [][2]int16, mix *[9]float32) {
	n := len(a)
	pairs := len(weights) / n
	b, c, starts = b[:n], c[:n], starts[:n]
	src = src[:int(starts[n-1])+6*pairs+PixelSlack]
	for i := sumPixelsVector(a, b, c, src, starts, weights, mix, pairs); i < n; i++ {
		var s0, s1, s2 int32
		for k := range pairs {
			p, w := src[int(starts[i])+6*k:][:6], weights[k*n+i]
			w0, w1 := int32(w[0]), int32(w[1])
			s0 += w0*int32(p[0]) + w1*int32(p[3])
			s1 += w0*int32(p[1]) + w1*int32(p[4])
			s2 += w0*int32(p[2]) + w1*int32(p[5])
		}
		x, y, z := float32(s0), float32(s1), float32(s2)
		a[i] = float32(mix[0]*x) + float32(mix[1]*y) + float32(mix[2]*z)
		b[i] = float32(mix[3]*x) + float32(mix[4]*y) + float32(mix[5]*z)
		c[i] = float32(mix[6]*x) + float32(mix[7]*y) + float32(mix[8]*z)
	}
}
