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
	k := startSums(dst, src, step, taps)
	for ; k+4 <= len(taps); k += 4 {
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

// startSums convolves with as many of the first taps as one sweep can take, and returns how
// many that is. The model's filters fit whole, which is twice as fast as adding tap by tap.
func startSums(dst, src []float32, step int, taps []float32) int {
	n := len(dst)
	under := func(tap int) ([]float32, float32) { return src[tap*step:][:n], taps[tap] }
	a, ta := under(0)
	if len(taps) < 3 {
		for i := range dst {
			dst[i] = ta * a[i]
		}
		return 1
	}
	b, tb := under(1)
	c, tc := under(2)
	if len(taps) < 5 {
		for i := range dst {
			dst[i] = float32(ta*a[i]) + float32(tb*b[i]) + float32(tc*c[i])
		}
		return 3
	}
	d, td := under(3)
	e, te := under(4)
	if len(taps) < 9 {
		for i := range dst {
			dst[i] = float32(ta*a[i]) + float32(tb*b[i]) + float32(tc*c[i]) + float32(td*d[i]) + float32(te*e[i])
		}
		return 5
	}
	f, tf := under(5)
	g, tg := under(6)
	h, th := under(7)
	j, tj := under(8)
	for i := range dst {
		dst[i] = float32(ta*a[i]) + float32(tb*b[i]) + float32(tc*c[i]) + float32(td*d[i]) + float32(te*e[i]) +
			float32(tf*f[i]) + float32(tg*g[i]) + float32(th*h[i]) + float32(tj*j[i])
	}
	return 9
}

// Decimate sets dst[i] to the sum over k of taps[k] * src[2*i + k]. The source
// holds one value more than that needs, and dst must not overlap it.
func Decimate(dst, src, taps []float32) {
	src = src[:2*len(dst)+len(taps)-1]
	i := decimateVector(dst, src, taps)
	for ; i+4 <= len(dst); i += 4 { // four sums at once share the cost of each tap
		window := src[2*i:][:len(taps)+6]
		tap := taps[0]
		a, b, c, d := float32(tap*window[0]), float32(tap*window[2]), float32(tap*window[4]), float32(tap*window[6])
		for k := 1; k < len(taps); k++ {
			tap, x := taps[k], window[k:k+7]
			a, b, c, d = a+float32(tap*x[0]), b+float32(tap*x[2]), c+float32(tap*x[4]), d+float32(tap*x[6])
		}
		dst[i], dst[i+1], dst[i+2], dst[i+3] = a, b, c, d
	}
	for ; i < len(dst); i++ {
		dst[i] = float32(taps[0] * src[2*i])
		for k := 1; k < len(taps); k++ {
			dst[i] += float32(taps[k] * src[2*i+k])
		}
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
	for i := done; i < width; i++ {
		at, between := int(index[i]), fraction[i]
		for to := i; to < rows*width; to, at = to+width, at+srcStride {
			dst[to] = lerp(src[at], src[at+1], between)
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

// Warp reads a picture, whose rows are stride apart, at the points (x, y) + share*(u, v),
// each first held between 0 and maxX or maxY. The picture needs a spare column and row
// beyond those, with finite values. dst must not overlap src.
//
// Plain bilinear interpolation moves fine detail less far than it is asked to,
// which would make slow motion read a quarter too fast. So each fraction is first
// pushed toward a half, by as much as makes up for that in a band-passed picture.
func Warp(dst, x, u, v, src []float32, stride int, y, share, maxX, maxY float32) {
	x, u, v = x[:len(dst)], u[:len(dst)], v[:len(dst)]
	src = src[:(int(maxY)+1)*stride+int(maxX)+2]
	for i := warpVector(dst, x, u, v, src, stride, y, share, maxX, maxY); i < len(dst); i++ {
		column, fx := split(hold(x[i]+float32(share*u[i]), maxX))
		row, fy := split(hold(y+float32(share*v[i]), maxY))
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
