package vec

import "math"

// Combine sets dst = wa*a + wb*b.
func Combine(dst, a, b []float32, wa, wb float32) {
	a, b = a[:len(dst)], b[:len(dst)]
	for i := combineVector(dst, a, b, wa, wb); i < len(dst); i++ {
		dst[i] = float32(wa*a[i]) + float32(wb*b[i])
	}
}

// Affine sets dst = scale*a + offset.
func Affine(dst, a []float32, scale, offset float32) {
	a = a[:len(dst)]
	for i := affineVector(dst, a, scale, offset); i < len(dst); i++ {
		dst[i] = float32(scale*a[i]) + offset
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
		dst[i] = math.Float32frombits(math.Float32bits(a[i]-b[i]) &^ (1 << 31))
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

// SquaredDistance sets dst = (x - x0)² + (y - y0)².
func SquaredDistance(dst, x, y []float32, x0, y0 float32) {
	x, y = x[:len(dst)], y[:len(dst)]
	for i := squaredDistanceVector(dst, x, y, x0, y0); i < len(dst); i++ {
		dx, dy := x[i]-x0, y[i]-y0
		dst[i] = float32(dx*dx) + float32(dy*dy)
	}
}

// Solve finds u and v in [xx+r, xy; xy, yy+r] (u, v) = (p, q).
func Solve(u, v, xx, xy, yy, r, p, q []float32) {
	n := len(u)
	v, xx, xy, yy, r, p, q = v[:n], xx[:n], xy[:n], yy[:n], r[:n], p[:n], q[:n]
	for i := solveVector(u, v, xx, xy, yy, r, p, q); i < n; i++ {
		a, b, d := xx[i]+r[i], xy[i], yy[i]+r[i]
		inverse := 1 / (float32(a*d) - float32(b*b))
		u[i], v[i] = (float32(d*p[i])-float32(b*q[i]))*inverse, (float32(a*q[i])-float32(b*p[i]))*inverse
	}
}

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
