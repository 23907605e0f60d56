package vec

// These are the formulas of the motion model that would take many sweeps of the simpler
// kernels. A symmetric matrix [xx, xy; xy, yy] holds the pooled products of the gradients.

// Solve finds the (u, v) for which [xx+r, xy; xy, yy+r] (u, v) = (p, q) + r*pull*(u0, v0),
// where (u0, v0) is what u and v hold on entry. So r draws the answer toward pull times
// that, where the matrix is too small to decide. ownU and ownV get the answer for no pull.
func Solve(u, v, ownU, ownV, xx, xy, yy, r, p, q []float32, pull float32) {
	n := len(u)
	v, ownU, ownV, xx, xy, yy, r, p, q = v[:n], ownU[:n], ownV[:n], xx[:n], xy[:n], yy[:n], r[:n], p[:n], q[:n]
	for i := solveVector(u, v, ownU, ownV, xx, xy, yy, r, p, q, pull); i < n; i++ {
		a, b, d := xx[i]+r[i], xy[i], yy[i]+r[i]
		// The determinant is at least r(a + d)/2, which rounding can lose on a straight edge.
		inverse := 1 / max(float32(a*d)-float32(b*b), 0.5*r[i]*(a+d))
		x, y := p[i], q[i]
		ownU[i], ownV[i] = (float32(d*x)-float32(b*y))*inverse, (float32(a*y)-float32(b*x))*inverse
		x, y = x+float32(pull*r[i]*u[i]), y+float32(pull*r[i]*v[i])
		u[i], v[i] = (float32(d*x)-float32(b*y))*inverse, (float32(a*y)-float32(b*x))*inverse
	}
}

// Misfit sets dst = (gx*u + gy*v - drop)²: the change that a velocity leaves unexplained.
func Misfit(dst, gx, gy, u, v, drop []float32) {
	n := len(dst)
	gx, gy, u, v, drop = gx[:n], gy[:n], u[:n], v[:n], drop[:n]
	for i := misfitVector(dst, gx, gy, u, v, drop); i < n; i++ {
		left := float32(gx[i]*u[i]) + float32(gy[i]*v[i]) - drop[i]
		dst[i] = left * left
	}
}

// Energy sets dst = xx*u² + 2*xy*u*v + yy*v²: the squared change that a velocity causes.
func Energy(dst, u, v, xx, xy, yy []float32) {
	n := len(dst)
	u, v, xx, xy, yy = u[:n], v[:n], xx[:n], xy[:n], yy[:n]
	for i := energyVector(dst, u, v, xx, xy, yy); i < n; i++ {
		x, y := u[i], v[i]
		dst[i] = max(float32(x*(float32(xx[i]*x)+float32(2*xy[i]*y)))+float32(yy[i]*y*y), 0)
	}
}

// Accumulate fades (sumU, sumV) by keep and adds (u, v), shortened so that its energy
// stays below limit times bar.
func Accumulate(sumU, sumV, u, v, energy, bar []float32, keep, limit float32) {
	n := len(sumU)
	sumV, u, v, energy, bar = sumV[:n], u[:n], v[:n], energy[:n], bar[:n]
	for i := accumulateVector(sumU, sumV, u, v, energy, bar, keep, limit); i < n; i++ {
		most := float32(limit * bar[i])
		share := Sqrt(most / (most + energy[i]))
		x, y := float32(keep*sumU[i])+float32(share*u[i]), float32(keep*sumV[i])+float32(share*v[i])
		sumU[i], sumV[i] = x+1-1, y+1-1 // or a sum would fade into subnormal numbers, which are slow
	}
}

// Inlier sets dst = weight * (spread / (spread + miss))², which all but ignores a large miss.
func Inlier(dst, miss, weight []float32, spread float32) {
	miss, weight = miss[:len(dst)], weight[:len(dst)]
	for i := inlierVector(dst, miss, weight, spread); i < len(dst); i++ {
		share := spread / (spread + miss[i])
		dst[i] = share * share * weight[i]
	}
}

// Trust sets dst = weaker / (weaker + edge*(xx + yy) + penalty*misfit + floor), where weaker
// is about the squared gradient in the direction that has less contrast.
func Trust(dst, xx, xy, yy, misfit []float32, edge, penalty, floor float32) {
	n := len(dst)
	xx, xy, yy, misfit = xx[:n], xy[:n], yy[:n], misfit[:n]
	for i := trustVector(dst, xx, xy, yy, misfit, edge, penalty, floor); i < n; i++ {
		trace := xx[i] + yy[i]
		weaker := max((float32(xx[i]*yy[i])-float32(xy[i]*xy[i]))/(trace+1e-12), 0.01*trace, 0)
		dst[i] = weaker / (weaker + Abs(float32(edge*trace)+float32(penalty*misfit[i])) + floor)
	}
}

// Aligned sets dst = a / (1 + penalty*sin²), for the angle between (u, v) and (x, y).
func Aligned(dst, a, u, v, x, y []float32, penalty float32) {
	n := len(dst)
	a, u, v, x, y = a[:n], u[:n], v[:n], x[:n], y[:n]
	for i := alignedVector(dst, a, u, v, x, y, penalty); i < n; i++ {
		cross, along := float32(u[i]*y[i])-float32(v[i]*x[i]), float32(u[i]*x[i])+float32(v[i]*y[i])
		across := float32(cross * cross)
		both := across + float32(along*along) + 1e-30
		dst[i] = a[i] * (both / (both + float32(penalty*across)))
	}
}

// FillIn turns a, which has been weighted by open, into a mean. Where less than a quarter
// is open, it makes up the rest from other.
func FillIn(a, open, other []float32) {
	open, other = open[:len(a)], other[:len(a)]
	for i := fillInVector(a, open, other); i < len(a); i++ {
		lack := max(0.25-open[i], 0)
		a[i] = (a[i] + float32(lack*other[i])) / (open[i] + lack)
	}
}

// Orient adds each vector (x, y), times its weight, to the two nearest of eight directions,
// which go clockwise from rightward when y is downward. Each gets how far the vector reaches
// that way, less what it would at an angle of 45 degrees.
func Orient(e, se, s, sw, w, nw, n, ne, x, y, weight []float32) {
	count := len(e)
	se, s, sw, w, nw, n, ne, x, y, weight = se[:count], s[:count], sw[:count], w[:count], nw[:count], n[:count], ne[:count], x[:count], y[:count], weight[:count]
	for i := orientVector(e, se, s, sw, w, nw, n, ne, x, y, weight); i < count; i++ {
		a, b := float32(x[i]*weight[i]), float32(y[i]*weight[i])
		cutoff := float32(0.7071 * Sqrt(float32(a*a)+float32(b*b)))
		e[i], w[i] = e[i]+max(a-cutoff, 0), w[i]+max(0-a-cutoff, 0)
		s[i], n[i] = s[i]+max(b-cutoff, 0), n[i]+max(0-b-cutoff, 0)
		a, b = float32(0.7071*(a+b)), float32(0.7071*(b-a))
		se[i], nw[i] = se[i]+max(a-cutoff, 0), nw[i]+max(0-a-cutoff, 0)
		sw[i], ne[i] = sw[i]+max(b-cutoff, 0), ne[i]+max(0-b-cutoff, 0)
	}
}
