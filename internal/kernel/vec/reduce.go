package vec

// lanes is how many partial results a reduction keeps: element i goes to partial
// result i%lanes on every path, which fixes the order of the additions.
const lanes = 32

// Dot returns the sum of a*b.
func Dot(a, b []float32) float32 {
	var part [lanes]float32
	b = b[:len(a)]
	i := dotVector(&part, a, b)
	if end := len(a) &^ (lanes - 1); i < end {
		for lane := 0; lane < lanes; lane += 8 { // as many partial results as stay in registers
			var s0, s1, s2, s3, s4, s5, s6, s7 float32
			for at := lane; at < end; at += lanes {
				x, y := a[at:at+8:at+8], b[at:at+8:at+8]
				s0, s1, s2, s3 = s0+float32(x[0]*y[0]), s1+float32(x[1]*y[1]), s2+float32(x[2]*y[2]), s3+float32(x[3]*y[3])
				s4, s5, s6, s7 = s4+float32(x[4]*y[4]), s5+float32(x[5]*y[5]), s6+float32(x[6]*y[6]), s7+float32(x[7]*y[7])
			}
			copy(part[lane:], []float32{s0, s1, s2, s3, s4, s5, s6, s7})
		}
		i = end
	}
	for ; i < len(a); i++ {
		part[i%lanes] += float32(a[i] * b[i])
	}
	return total(&part)
}

// Sum returns the sum of a.
func Sum(a []float32) float32 {
	var part [lanes]float32
	for i := sumVector(&part, a); i < len(a); i++ {
		part[i%lanes] += a[i]
	}
	return total(&part)
}

// Largest returns the largest of a, or 0 if none is positive.
func Largest(a []float32) float32 {
	var part [lanes]float32
	done := largestVector(&part, a)
	return largest(a[done:], largest(part[:], 0))
}

func largest(a []float32, best float32) float32 {
	for _, x := range a {
		if x > best {
			best = x
		}
	}
	return best
}

func total(part *[lanes]float32) float32 {
	var a, b, c, d float32
	for i := 0; i < lanes; i += 4 {
		a, b, c, d = a+part[i], b+part[i+1], c+part[i+2], d+part[i+3]
	}
	return (a + b) + (c + d)
}
