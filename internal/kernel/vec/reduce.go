package vec

// lanes is how many partial results a reduction keeps: element i goes to partial
// result i%lanes on every path, which fixes the order of the additions.
const lanes = 32

// Dot returns the sum of a*b.
func Dot(a, b []float32) float32 {
	var part [lanes]float32
	b = b[:len(a)]
	for i := dotVector(&part, a, b); i < len(a); i++ {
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
