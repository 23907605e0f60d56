package vec

// These are the formulas of the motion model that would take many sweeps of the simpler
// kernels. A symmetric matrix [xx, xy; xy, yy] holds the pooled products of the gradients.

// Constrain states what each pixel says of the velocity: gx*u + gy*v = drop. The frames were
// first moved together by twice (u, v), and still differ by remaining. The pixel's say is to
// be damped by r = alias² + damping*remaining².
func Constrain(drop, r, gx, gy, u, v, remaining, alias []float32, damping float32) {
	n := len(drop)
	r, gx, gy, u, v, remaining, alias = r[:n], gx[:n], gy[:n], u[:n], v[:n], remaining[:n], alias[:n]
	for i := constrainVector(drop, r, gx, gy, u, v, remaining, alias, damping); i < n; i++ {
		left := remaining[i]
		drop[i] = left + float32(2*(float32(gx[i]*u[i])+float32(gy[i]*v[i])))
		r[i] = float32(alias[i]*alias[i]) + float32(damping*float32(left*left))
	}
}

// Outer sets [xx, xy; xy, yy] and (p, q) to (gx, gy) times itself and times drop.
func Outer(xx, xy, yy, p, q, gx, gy, drop []float32) {
	n := len(xx)
	xy, yy, p, q, gx, gy, drop = xy[:n], yy[:n], p[:n], q[:n], gx[:n], gy[:n], drop[:n]
	for i := outerVector(xx, xy, yy, p, q, gx, gy, drop); i < n; i++ {
		x, y, d := gx[i], gy[i], drop[i]
		xx[i], xy[i], yy[i], p[i], q[i] = x*x, x*y, y*y, x*d, y*d
	}
}

// Solve finds the (u, v) for which [xx+r, xy; xy, yy+r] (u, v) = (p, q) + r*pull*(u0, v0),
// where r is damping + floor, and (u0, v0) is what u and v hold on entry. So r draws the
// answer toward pull times that, where the matrix is too small to decide. ownU and ownV get
// the answer for no pull.
func Solve(u, v, ownU, ownV, xx, xy, yy, damping, p, q []float32, floor, pull float32) {
	n := len(u)
	v, ownU, ownV, xx, xy, yy, damping, p, q = v[:n], ownU[:n], ownV[:n], xx[:n], xy[:n], yy[:n], damping[:n], p[:n], q[:n]
	for i := solveVector(u, v, ownU, ownV, xx, xy, yy, damping, p, q, floor, pull); i < n; i++ {
		r := damping[i] + floor
		a, b, d := xx[i]+r, xy[i], yy[i]+r
		// The determinant is at least r(a + d)/2, which rounding can lose on a straight edge.
		inverse := 1 / max(float32(a*d)-float32(b*b), 0.5*r*(a+d))
		x, y := p[i], q[i]
		ownU[i], ownV[i] = (float32(d*x)-float32(b*y))*inverse, (float32(a*y)-float32(b*x))*inverse
		x, y = x+float32(pull*r*u[i]), y+float32(pull*r*v[i])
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
// It first takes grain off xx and yy.
func Energy(dst, u, v, xx, xy, yy []float32, grain float32) {
	n := len(dst)
	u, v, xx, xy, yy = u[:n], v[:n], xx[:n], xy[:n], yy[:n]
	for i := energyVector(dst, u, v, xx, xy, yy, grain); i < n; i++ {
		x, y := u[i], v[i]
		dst[i] = max(float32(x*(float32((xx[i]-grain)*x)+float32(2*xy[i]*y)))+float32((yy[i]-grain)*y*y), 0)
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

// Evidence turns score, the energy of many steps' sum, into a multiple of bar. That energy
// counts for at most limit times the latest step's, and for no less than what the latest has
// beyond noise, times expected.
func Evidence(score, energy, noise, expected, bar []float32, limit float32) {
	n := len(score)
	energy, noise, expected, bar = energy[:n], noise[:n], expected[:n], bar[:n]
	for i := evidenceVector(score, energy, noise, expected, bar, limit); i < n; i++ {
		score[i] = max(min(score[i], limit*energy[i]), expected[i]*(energy[i]-noise[i])) / bar[i]
	}
}

// Renew fades dst by keep, but not below gain*a.
func Renew(dst, a []float32, keep, gain float32) {
	a = a[:len(dst)]
	for i := renewVector(dst, a, keep, gain); i < len(dst); i++ {
		dst[i] = max(keep*dst[i], gain*a[i], 1e-12) // or it would fade into subnormal numbers
	}
}

// Excess sets dst = energy / (wn*min(noise, ceiling) + wt*trace).
func Excess(dst, energy, noise, trace []float32, ceiling, wn, wt float32) {
	n := len(dst)
	energy, noise, trace = energy[:n], noise[:n], trace[:n]
	for i := excessVector(dst, energy, noise, trace, ceiling, wn, wt); i < n; i++ {
		dst[i] = energy[i] / (float32(wn*min(noise[i], ceiling)) + float32(wt*trace[i]))
	}
}

// Beyond lowers score to energy / ((trace + floor) * (scale*slip + spread)).
func Beyond(score, energy, trace, slip []float32, floor, scale, spread float32) {
	n := len(score)
	energy, trace, slip = energy[:n], trace[:n], slip[:n]
	for i := beyondVector(score, energy, trace, slip, floor, scale, spread); i < n; i++ {
		score[i] = min(score[i], energy[i]/((trace[i]+floor)*(float32(scale*slip[i])+spread)))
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

// Quadratic sets dst = c + cx*x + cy*y + cxx*x² + cxy*x*y + cyy*y².
func Quadratic(dst, x, y []float32, c, cx, cy, cxx, cxy, cyy float32) {
	x, y = x[:len(dst)], y[:len(dst)]
	for i := quadraticVector(dst, x, y, c, cx, cy, cxx, cxy, cyy); i < len(dst); i++ {
		a, b := x[i], y[i]
		dst[i] = c + float32(a*(cx+float32(cxx*a)+float32(cxy*b))) + float32(b*(cy+float32(cyy*b)))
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
