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
	for ; done+16 <= len(dst); done += 16 {
		// Four sums fit side by side in a word, since none overflows its 16 bits.
		const evenBytes = 0x00ff00ff00ff00ff
		var even0, odd0, even1, odd1 uint64
		at := done
		for _, weight := range weights {
			w, bytes := uint64(weight), src[at:at+16:at+16]
			first, second := binary.LittleEndian.Uint64(bytes), binary.LittleEndian.Uint64(bytes[8:])
			even0, odd0 = even0+w*(first&evenBytes), odd0+w*(first>>8&evenBytes)
			even1, odd1 = even1+w*(second&evenBytes), odd1+w*(second>>8&evenBytes)
			at += stride
		}
		to := dst[done : done+16 : done+16]
		interleave(to[:8], even0, odd0)
		interleave(to[8:], even1, odd1)
	}
	for i := done; i < len(dst); i++ {
		dst[i] = 0
		for k, weight := range weights {
			dst[i] += weight * int16(src[i+k*stride])
		}
	}
}

// interleave unpacks four even-numbered and four odd-numbered sums.
func interleave(dst []int16, even, odd uint64) {
	dst[0], dst[2], dst[4], dst[6] = int16(even), int16(even>>16), int16(even>>32), int16(even>>48)
	dst[1], dst[3], dst[5], dst[7] = int16(odd), int16(odd>>16), int16(odd>>32), int16(odd>>48)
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
	m := *mix // a copy, which the stores below cannot change
	for i := sumPixelsVector(a, b, c, src, starts, weights, mix, pairs); i < n; i++ {
		var s0, s1, s2 int32
		for k, at := i, int(starts[i]); k < len(weights); k, at = k+n, at+6 {
			p, w0, w1 := src[at:at+6:at+6], int32(weights[k][0]), int32(weights[k][1])
			s0 += w0*int32(p[0]) + w1*int32(p[3])
			s1 += w0*int32(p[1]) + w1*int32(p[4])
			s2 += w0*int32(p[2]) + w1*int32(p[5])
		}
		x, y, z := float32(s0), float32(s1), float32(s2)
		a[i] = float32(m[0]*x) + float32(m[1]*y) + float32(m[2]*z)
		b[i] = float32(m[3]*x) + float32(m[4]*y) + float32(m[5]*z)
		c[i] = float32(m[6]*x) + float32(m[7]*y) + float32(m[8]*z)
	}
}
