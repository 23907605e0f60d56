package vec

// PatchWidth is how many neighbouring values a patch holds.
const PatchWidth = 8

// SumPatches returns the weighted sums of mask*a, mask*b, mask*c, mask*d and mask, over
// some patches. Patch i is the values from starts[i] on, and has weights[i]. There is at
// least one, and the starts are 0 or more and never fall.
func SumPatches(starts []int32, weights [][PatchWidth]float32, mask, a, b, c, d []float32) (sums [5]float32) {
	end := int(starts[len(starts)-1]) + PatchWidth
	weights, mask, a, b, c, d = weights[:len(starts)], mask[:end], a[:end], b[:end], c[:end], d[:end]
	if sumPatchesVector(&sums, starts, weights, mask, a, b, c, d) > 0 {
		return sums
	}
	var parts [5][PatchWidth]float32
	for i, start := range starts {
		for lane, weight := range weights[i] {
			at := int(start) + lane
			weight = float32(weight * mask[at])
			parts[0][lane] += float32(weight * a[at])
			parts[1][lane] += float32(weight * b[at])
			parts[2][lane] += float32(weight * c[at])
			parts[3][lane] += float32(weight * d[at])
			parts[4][lane] += weight
		}
	}
	for i, p := range parts {
		sums[i] = ((p[0] + p[1]) + (p[2] + p[3])) + ((p[4] + p[5]) + (p[6] + p[7]))
	}
	return sums
}
