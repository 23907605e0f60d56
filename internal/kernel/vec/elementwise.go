package vec

import "math"

// Combine sets dst = wa*a + wb*b.
func Combine(dst, a, b []float32, wa, wb float32) {
	a, b = a[:len(dst)], b[:len(dst)]
	for i := combineVector(dst, a, b, wa, wb); i < len(dst); i++ {
		dst[i] = float32(wa*a[i]) + float32(wb*b[i])
	}
}

// SumAndDifference sets sum = a + b and difference = a - b.
func SumAndDifference(sum, difference, a, b []float32) {
	difference, a, b = difference[:len(sum)], a[:len(sum)], b[:len(sum)]
	for i := sumAndDifferenceVector(sum, difference, a, b); i < len(sum); i++ {
		sum[i], difference[i] = a[i]+b[i], a[i]-b[i]
	}
}

// MulAdd sets dst = a*b + c.
func MulAdd(dst, a, b, c []float32) {
	a, b, c = a[:len(dst)], b[:len(dst)], c[:len(dst)]
	for i := mulAddVector(dst, a, b, c); i < len(dst); i++ {
		dst[i] = float32(a[i]*b[i]) + c[i]
	}
}

// Affine sets dst = scale*a + offset.
func Affine(dst, a []float32, scale, offset float32) {
	a = a[:len(dst)]
	for i := affineVector(dst, a, scale, offset); i < len(dst); i++ {
		dst[i] = float32(scale*a[i]) + float32(offset) // which may be a product, once this is inlined
	}
}

// Mul sets dst = a*b.
func Mul(dst, a, b []float32) {
	a, b = a[:len(dst)], b[:len(dst)]
	for i := mulVector(dst, a, b); i < len(dst); i++ {
		dst[i] = a[i] * b[i]
	}
}

// Products sets dst = a*b + w*c*d.
func Products(dst, a, b, c, d []float32, w float32) {
	a, b, c, d = a[:len(dst)], b[:len(dst)], c[:len(dst)], d[:len(dst)]
	for i := productsVector(dst, a, b, c, d, w); i < len(dst); i++ {
		dst[i] = float32(a[i]*b[i]) + float32(w*float32(c[i]*d[i]))
	}
}

// Ratio sets dst = a / (wa*a + wb*b + offset).
func Ratio(dst, a, b []float32, wa, wb, offset float32) {
	a, b = a[:len(dst)], b[:len(dst)]
	for i := ratioVector(dst, a, b, wa, wb, offset); i < len(dst); i++ {
		dst[i] = a[i] / (float32(wa*a[i]) + float32(wb*b[i]) + offset)
	}
}

// AbsDiff sets dst = |a - b|.
func AbsDiff(dst, a, b []float32) {
	a, b = a[:len(dst)], b[:len(dst)]
	for i := absDiffVector(dst, a, b); i < len(dst); i++ {
		dst[i] = Abs(a[i] - b[i])
	}
}

// Rectify sets dst = max(scale*a, 0).
func Rectify(dst, a []float32, scale float32) {
	a = a[:len(dst)]
	for i := rectifyVector(dst, a, scale); i < len(dst); i++ {
		dst[i] = max(scale*a[i], 0)
	}
}

// Min sets dst to the least of a, b and c.
func Min(dst, a, b, c []float32) {
	a, b, c = a[:len(dst)], b[:len(dst)], c[:len(dst)]
	for i := minVector(dst, a, b, c); i < len(dst); i++ {
		dst[i] = min(a[i], b[i], c[i])
	}
}

// Max sets dst to the largest of a, b and c.
func Max(dst, a, b, c []float32) {
	a, b, c = a[:len(dst)], b[:len(dst)], c[:len(dst)]
	for i := maxVector(dst, a, b, c); i < len(dst); i++ {
		dst[i] = max(a[i], b[i], c[i])
	}
}

// Clamp sets dst = a, held between low and high.
func Clamp(dst, a []float32, low, high float32) {
	a = a[:len(dst)]
	for i := clampVector(dst, a, low, high); i < len(dst); i++ {
		dst[i] = min(max(a[i], low), high)
	}
}

// Lerp sets dst = a + (b - a)*fraction.
func Lerp(dst, a, b []float32, fraction float32) {
	a, b = a[:len(dst)], b[:len(dst)]
	for i := lerpVector(dst, a, b, fraction); i < len(dst); i++ {
		dst[i] = a[i] + float32((b[i]-a[i])*fraction)
	}
}

// Length sets dst to the length of the vector (x, y).
func Length(dst, x, y []float32) {
	x, y = x[:len(dst)], y[:len(dst)]
	for i := lengthVector(dst, x, y); i < len(dst); i++ {
		dst[i] = Sqrt(float32(x[i]*x[i]) + float32(y[i]*y[i]))
	}
}

// SquaredDifference sets dst = (a - b)².
func SquaredDifference(dst, a, b []float32) {
	a, b = a[:len(dst)], b[:len(dst)]
	for i := squaredDifferenceVector(dst, a, b); i < len(dst); i++ {
		d := a[i] - b[i]
		dst[i] = d * d
	}
}

// Sqrt is math.Sqrt for a float32.
func Sqrt(x float32) float32 { return float32(math.Sqrt(float64(x))) }

// Abs is math.Abs for a float32.
func Abs(x float32) float32 { return math.Float32frombits(math.Float32bits(x) &^ (1 << 31)) }
