package vec

// Convolve sets dst[i] to the sum over k of taps[k] * src[i + k*step]. The step
// is positive, and dst must not overlap src.
func Convolve(dst, src []float32, step int, taps []float32) {
	src = src[:len(dst)+(len(taps)-1)*step]
	done := convolveVector(dst, src, step, taps)
	if done == len(dst) {
		return
	}
	dst, src = dst[done:], src[done:]
	for i, x := range src[:len(dst)] {
		dst[i] = taps[0] * x
	}
	k := 1
	for ; k+4 <= len(taps); k += 4 { // four taps a sweep, as memory is the limit
		t, n := [4]float32(taps[k:]), len(dst)
		a, b, c, d := src[k*step:][:n], src[(k+1)*step:][:n], src[(k+2)*step:][:n], src[(k+3)*step:][:n]
		for i := range dst {
			dst[i] = dst[i] + float32(t[0]*a[i]) + float32(t[1]*b[i]) + float32(t[2]*c[i]) + float32(t[3]*d[i])
		}
	}
	for ; k < len(taps); k++ {
		tap := taps[k]
		for i, x := range src[k*step:][:len(dst)] {
			dst[i] += float32(tap * x)
		}
	}
}

// Decimate sets dst[i] to the sum over k of taps[k] * src[2*i + k]. The source
// holds one value more than that needs, and dst must not overlap it.
func Decimate(dst, src, taps []float32) {
	src = src[:2*len(dst)+len(taps)-1]
	for i := decimateVector(dst, src, taps); i < len(dst); i++ {
		window := src[2*i:][:len(taps)]
		sum := taps[0] * window[0]
		for k := 1; k < len(taps); k++ {
			sum += float32(taps[k] * window[k])
		}
		dst[i] = sum
	}
}

// StretchSlack is how far past a row's last index Stretch may read.
const StretchSlack = 17

// Stretch enlarges one or more rows, which lie srcStride apart in src and back to back
// in dst. Value i of a row lies between its source's value index[i] and the next, at
// the given fraction. The index starts at 0 or more and rises by 0 or 1 at a time.
// dst must not overlap src.
func Stretch(dst, src []float32, srcStride int, index []int32, fraction []float32) {
	width, rows := len(index), len(dst)/len(index)
	fraction, src = fraction[:width], src[:(rows-1)*srcStride+int(index[width-1])+StretchSlack]
	done := stretchVector(dst[:max(rows, 1)*width], src, rows, srcStride, index, fraction)
	for y := 0; y < rows && done < width; y++ {
		to, from := dst[y*width:][:width], src[y*srcStride:]
		for i := done; i < width; i++ {
			to[i] = lerp(from[index[i]], from[index[i]+1], fraction[i])
		}
	}
}

// MixRows enlarges a picture downward: row i of dst lies between row index[i] of src
// and the next, at the given fraction. Rows are stride long, which is a multiple of
// 16. The index starts at 0 or more and never falls. dst must not overlap src.
func MixRows(dst, src []float32, stride int, index []int32, fraction []float32) {
	dst, fraction = dst[:len(index)*stride], fraction[:len(index)]
	src = src[:(int(index[len(index)-1])+2)*stride]
	for i := mixRowsVector(dst, src, stride, index, fraction); i < len(index); i++ {
		above := src[int(index[i])*stride:]
		Combine(dst[i*stride:][:stride], above, above[stride:], 1-fraction[i], fraction[i])
	}
}

// Warp reads a picture, whose rows are stride apart, at the points (x, y), each
// first held between 0 and maxX or maxY. The picture needs a spare column and row
// beyond those, with finite values. dst must not overlap src.
//
// Plain bilinear interpolation moves fine detail less far than it is asked to,
// which would make slow motion read a quarter too fast. So each fraction is first
// pushed toward a half, by as much as makes up for that in a band-passed picture.
func Warp(dst, x, y, src []float32, stride int, maxX, maxY float32) {
	x, y = x[:len(dst)], y[:len(dst)]
	src = src[:(int(maxY)+1)*stride+int(maxX)+2]
	for i := warpVector(dst, x, y, src, stride, maxX, maxY); i < len(dst); i++ {
		column, fx := split(hold(x[i], maxX))
		row, fy := split(hold(y[i], maxY))
		dst[i] = Bilinear(src[row*stride+column:], stride, fx, fy)
	}
}

func split(x float32) (whole int, fraction float32) {
	f := x - float32(int(x))
	return int(x), f + float32((f-float32(f*f))*(0.25-float32(0.5*f)))
}

// Bilinear interpolates between src[0] and its neighbours right and below.
func Bilinear(src []float32, stride int, fx, fy float32) float32 {
	return lerp(lerp(src[0], src[1], fx), lerp(src[stride], src[stride+1], fx), fy)
}

func lerp(a, b, fraction float32) float32 { return a + float32((b-a)*fraction) }

// hold keeps x between 0 and limit, and takes NaN to 0.
func hold(x, limit float32) float32 {
	switch {
	case x > limit:
		return limit
	case x > 0:
		return x
	}
	return 0
}
