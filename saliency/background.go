package saliency

import (
	"github.com/kinesix/kinesix/internal/kernel/plane"
	"github.com/kinesix/kinesix/internal/kernel/vec"
)

const (
	// votersDown is about how many rows of pixels vote on the background.
	votersDown = 20
	// The middle of the picture, where a subject usually is, and what moved in the last
	// step, have only these shares of a vote.
	middleVote = 0.3
	moverVote  = 0.2
	// A voter's contrast counts against these multiples of the noise and of its own misfit.
	voteNoise  = 2
	voteMisfit = 6

	// The background need only be this share of the votes.
	leastShare = 0.4
	// A voter counts less once it misses by this multiple of what that share misses by, and
	// by more than leastSpread, in pixels a step.
	inlierSpread = 6
	leastSpread  = 0.01

	// The background moves if its support is above leastSupport, and above what the fit can
	// get from noise, which is about luckyVotes.
	leastSupport = 0.08
	luckyVotes   = 30
)

// background finds the smooth motion that most of the picture shares.
type background struct {
	model polynomial
	moves bool
	u, v  *plane.Plane // the model at every pixel
	speed float32      // its typical speed
	// spread is the typical squared speed that it leaves unexplained, as parallax does.
	spread float32
	// support runs from -1 to 1: how much better it explains the picture than rest does.
	support float32

	pixels monomials
	voters
	solver leastSquares
}

// voters are a sparse lattice of pixels.
type voters struct {
	at     []int // in a plane
	places monomials
	prior  []float32

	// The velocity, and the matrix of its gradients over their size, so that bold contrast
	// has no more say than fair contrast.
	u, v, xx, xy, yy, size []float32
	misfit, inside, moved  []float32

	vote, say      []float32 // say is the vote times the contrast
	electorate     float32   // the sum of the votes, with those lost to noise
	preferences    []float32
	miss, restMiss []float32
	a, b, c, p, q  []float32
}

func newBackground(like *plane.Plane) *background {
	b := &background{u: like.Like(), v: like.Like()}
	for i := range like.Pix {
		b.pixels.add(centred(i%like.Stride, like.Width), centred(i/like.Stride, like.Height), 1)
	}
	v, spacing := &b.voters, max(1, min(like.Width, like.Height)/votersDown)
	for row := (like.Height - 1) % spacing / 2; row < like.Height; row += spacing {
		for column := (like.Width - 1) % spacing / 2; column < like.Width; column += spacing {
			x, y := centred(column, like.Width), centred(row, like.Height)
			v.at = append(v.at, row*like.Stride+column)
			v.places.add(x, y, 4)
			outward := min(1.5*(float32(x*x)+float32(y*y)), 1)
			v.prior = append(v.prior, middleVote+float32((1-middleVote)*outward))
		}
	}
	for len(v.prior)%wholeSum != 0 { // voters without a vote fill the last vector
		v.prior = append(v.prior, 0)
		v.places.add(0, 0, 4)
	}
	for _, list := range []*[]float32{
		&v.u, &v.v, &v.xx, &v.xy, &v.yy, &v.size, &v.misfit, &v.inside, &v.moved,
		&v.preferences, &v.vote, &v.say, &v.miss, &v.restMiss, &v.a, &v.b, &v.c, &v.p, &v.q,
	} {
		*list = make([]float32, len(v.prior))
	}
	return b
}

// prevails reports whether the background clearly is most of the picture, and moves.
func (b *background) prevails() bool { return b.moves && b.support > 0.5 }

func (b *background) rest() {
	if b.moves {
		clear(b.u.Pix)
		clear(b.v.Pix)
	}
	b.model, b.moves, b.speed, b.spread = polynomial{}, false, 0, 0
}

// pick reads a plane at the voters.
func (v *voters) pick(dst []float32, p *plane.Plane) {
	for i, at := range v.at {
		dst[i] = p.Pix[at]
	}
}

// weigh reads the flow at the voters, whose misfit and inside have been picked.
func (v *voters) weigh(f *flow, moved *plane.Plane, noise float32) {
	v.pick(v.u, f.u)
	v.pick(v.v, f.v)
	v.pick(v.xx, f.xx)
	v.pick(v.xy, f.xy)
	v.pick(v.yy, f.yy)
	v.pick(v.moved, moved)
	vec.Combine(v.size, v.xx, v.yy, 1, 1)
	// Noise has gradients too, and they agree with any velocity that the search starts from.
	genuine := v.say
	vec.Combine(genuine, v.size, v.misfit, 1, -0.5)
	vec.Ratio(genuine, genuine, v.size, 0, 1, tiny)
	vec.Rectify(genuine, genuine, 1)
	vec.Combine(v.size, v.size, v.misfit, 1, voteMisfit)
	vec.Affine(v.size, v.size, 1, voteNoise*noise)
	for _, products := range [...][]float32{v.xx, v.xy, v.yy} {
		vec.Ratio(products, products, v.size, 0, 1, 0)
	}
	vec.Affine(v.vote, v.moved, moverVote-1, 1)
	vec.Mul(v.vote, v.vote, v.prior)
	vec.Mul(v.vote, v.vote, v.inside)
	v.electorate = vec.Sum(v.vote) + tiny
	vec.Mul(v.vote, v.vote, genuine)
	vec.Products(v.say, v.vote, v.xx, v.vote, v.yy, 1)
}

// compare sets miss to each voter's squared distance from the model, along the directions
// in which it has contrast, and returns the most that the given share of them miss by.
func (v *voters) compare(model *polynomial, share float32) float32 {
	v.places.evaluate(v.a, v.b, model)
	vec.Combine(v.a, v.u, v.a, 1, -1)
	vec.Combine(v.b, v.v, v.b, 1, -1)
	vec.Energy(v.miss, v.a, v.b, v.xx, v.xy, v.yy, 0)
	return quantile(v.miss, v.say, share)
}

// refit fits so many terms, with less weight on the voters that missed by more than spread.
func (b *background) refit(count int, spread float32) polynomial {
	v := &b.voters
	vec.Inlier(v.p, v.miss, v.vote, spread+leastSpread*leastSpread)
	vec.Mul(v.a, v.p, v.xx)
	vec.Mul(v.b, v.p, v.xy)
	vec.Mul(v.c, v.p, v.yy)
	vec.Products(v.p, v.a, v.u, v.b, v.v, 1)
	vec.Products(v.q, v.b, v.u, v.c, v.v, 1)
	return b.solver.fit(&v.places, count, v.a, v.b, v.c, v.p, v.q)
}

// fit finds the model from the voters, by reweighted least squares.
func (b *background) fit(noise float32) {
	var model polynomial
	spread := b.compare(&model, leastShare)
	if spread < leastSpread*leastSpread { // as with most cameras, most of the time
		b.rest()
		return
	}
	copy(b.restMiss, b.miss)

	// Start from what explains the most: rest, a plain shift, or the last step's motion.
	const unlimited, closest = 1e3, 0.25
	shift := b.refit(shiftTerms, unlimited)
	for range 2 {
		shift = b.refit(shiftTerms, b.compare(&shift, closest))
	}
	for _, start := range [...]*polynomial{&shift, &b.model} {
		if s := b.compare(start, leastShare); s < spread {
			model, spread = *start, s
		}
	}
	for _, count := range [...]int{affineTerms, affineTerms, affineTerms, terms, terms} {
		model = b.refit(count, inlierSpread*b.compare(&model, leastShare))
	}

	spread = b.compare(&model, 0.5)
	if b.support = b.preference(noise) * b.span(); b.support > min(leastSupport+luckyVotes/b.electorate, 0.5) {
		b.model, b.moves, b.speed, b.spread = model, true, model.typicalSpeed(), spread
		b.pixels.evaluate(b.u.Pix, b.v.Pix, &model)
	} else {
		b.rest()
	}
}

// preference is the mean over the voters of how much less each misses the model than rest,
// from -1 to 1. A difference that noise could make counts for little.
func (v *voters) preference(noise float32) float32 {
	const noiseShare = 0.2
	vec.Clamp(v.a, v.misfit, noise, huge)
	vec.Ratio(v.a, v.a, v.size, 0, 1/noiseShare, 0)
	vec.Combine(v.a, v.a, v.miss, 1, 2)
	vec.Combine(v.b, v.restMiss, v.miss, 1, -1)
	vec.Ratio(v.b, v.b, v.a, 1, 1, tiny)
	vec.Mul(v.preferences, v.b, v.vote)
	return vec.Sum(v.preferences) / v.electorate
}

// span is 1 if the preferences come from all over the picture, and near 0 if from one
// large mover on a plain ground.
func (v *voters) span() float32 {
	variance := func(weights, x, squares []float32) float32 {
		total := vec.Sum(weights) + tiny
		mean := vec.Dot(weights, x) / total
		return vec.Dot(weights, squares)/total - float32(mean*mean)
	}
	var sum float32
	for _, axis := range [...][2][]float32{{v.places[1][0], v.places[2][0]}, {v.places[0][1], v.places[0][2]}} {
		sum += variance(v.preferences, axis[0], axis[1]) / (variance(v.inside, axis[0], axis[1]) + tiny)
	}
	share := min(max(sum, 0), 1) // one axis in full is enough
	return share * share
}
