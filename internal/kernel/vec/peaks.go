package vec

// Peaks sets dst to 1 where centre is above floor, above the two neighbours that
// come before it and no lower than the two after, and to 0 elsewhere. So a
// plateau counts once.
func Peaks(dst, centre, left, above, right, below []float32, floor float32) {
	n := len(dst)
	centre, left, above, right, below = centre[:n], left[:n], above[:n], right[:n], below[:n]
	for i := peaksVector(dst, centre, left, above, right, below, floor); i < n; i++ {
		c := centre[i]
		dst[i] = 0
		if c > floor && c > left[i] && c > above[i] && c >= right[i] && c >= below[i] {
			dst[i] = 1
		}
	}
}

// FirstAbove returns the index of the first of a that is above floor, or len(a).
func FirstAbove(a []float32, floor float32) int {
	i := firstAboveVector(a, floor)
	for i < len(a) && !(a[i] > floor) {
		i++
	}
	return i
}
