package vec

import "math"

// Exp sets dst = exp(a), to a relative 3e-7 near 0 and 5e-6 at ±86, where it levels off.
func Exp(dst, a []float32) {
	a = a[:len(dst)]
	for i := expVector(dst, a); i < len(dst); i++ {
		dst[i] = exp(a[i])
	}
}

// Tanh sets dst = tanh(a), to an absolute 3e-7.
func Tanh(dst, a []float32) {
	a = a[:len(dst)]
	for i := tanhVector(dst, a); i < len(dst); i++ {
		size, sign := splitSign(a[i])
		e := exp(-2 * size)
		dst[i] = math.Float32frombits(math.Float32bits((1-e)/(1+e)) | sign)
	}
}

// LogCosh sets dst = log(cosh(a)), to an absolute 3e-7 and the result's own rounding.
func LogCosh(dst, a []float32) {
	a = a[:len(dst)]
	for i := logCoshVector(dst, a); i < len(dst); i++ {
		// log cosh x = |x| + log(1+e) - log 2, and log(1+e) = 2 atanh(e/(e+2)).
		size, _ := splitSign(a[i])
		e := exp(-2 * size)
		s := e / (e + 2)
		series := polynomial(s*s, 2.0/13, 2.0/11, 2.0/9, 2.0/7, 2.0/5, 2.0/3, 2)
		dst[i] = size + (float32(s*series) - math.Ln2)
	}
}

// FourDots returns, in double precision, the dot products of a with four rows of b
// that start stride apart. Four at once need five loads where they would take eight.
func FourDots(a, b []float64, stride int) (dots [4]float64) {
	const lanes = 8
	var part [4 * lanes]float64
	b = b[:3*stride+len(a)]
	for i := fourDotsVector(&part, a, b, stride); i < len(a); i++ {
		for row := range dots {
			part[row*lanes+i%lanes] += float64(a[i] * b[row*stride+i])
		}
	}
	for row := range dots {
		p := part[row*lanes:][:lanes]
		dots[row] = ((p[0] + p[1]) + (p[2] + p[3])) + ((p[4] + p[5]) + (p[6] + p[7]))
	}
	return dots
}

// exp writes x as n log 2 + rest, and adds n to the exponent of the series for exp(rest).
func exp(x float32) float32 {
	if !(x > -86) {
		x = -86
	} else if x > 86 {
		x = 86
	}
	const rounder = 0x1.8p23 // adding it leaves the nearest whole number in the low bits
	shifted := float32(x*math.Log2E) + rounder
	rest := x - float32((shifted-rounder)*math.Ln2)
	power := polynomial(rest, 1.0/720, 1.0/120, 1.0/24, 1.0/6, 0.5, 1, 1)
	return math.Float32frombits(math.Float32bits(power) + math.Float32bits(shifted)<<23)
}

// polynomial takes the highest power's coefficient first.
func polynomial(x float32, coefficients ...float32) float32 {
	sum := coefficients[0]
	for _, c := range coefficients[1:] {
		sum = float32(sum*x) + c
	}
	return sum
}

func splitSign(x float32) (size float32, sign uint32) {
	bits := math.Float32bits(x)
	return math.Float32frombits(bits &^ (1 << 31)), bits & (1 << 31)
}
