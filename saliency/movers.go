package saliency

import (
	"github.com/kinesix/kinesix/internal/kernel/plane"
	"github.com/kinesix/kinesix/internal/kernel/vec"
)

// Energies here are squared changes of brightness, and speeds are in pixels of the map's
// level a step.
const (
	// One step shows a mover if its velocity explains atOnce times the noise, and is above
	// leastJump.
	atOnce    = 5
	leastJump = 0.2
	// In that test, change that is this much louder than the floor, or than loudestNoise, is
	// no noise though it is unexplained: it is something too fast to follow.
	noiseRange   = 4
	loudestNoise = 4 * greyLevel

	// Steps add up, as noise does not. Their sum, which keeps stepsKept of itself, shows a
	// mover if it explains overTime times the noise and is above leastDrift. No one step
	// brings more than stepShare of that, so it takes two or three that agree.
	overTime   = 2.5
	leastDrift = 0.06
	stepsKept  = 0.75
	stepShare  = 0.4
	// The sum counts for no more than this many times the latest step, so it ends with it.
	sumOverStep = 50

	// Where motion is expected, one step need not wait for the sum: what it explains beyond
	// the noise counts this many times. So a mover that slows down or turns back is not lost.
	afterMover   = 12
	afterSkip    = 8 // at most, where the picture changed over skipped frames
	atShotStart  = 3
	expectedKept = 0.9

	// Noise has gradients too, which agree with any velocity that the coarser scales suggest.
	// They are taken to be up to this multiple of the floor, or of loudestGrain.
	grainGradient = 1.5
	loudestGrain  = 1.2 * greyLevel

	// A mover differs from a moving background by more than these multiples of the
	// background's spread and speed.
	beyondSpread = 6
	beyondSlip   = 0.05
	// Within rim pixels of the picture's edge, where the scene comes and goes, that rises by rimSlip.
	rim, rimSlip = 6, 1

	// Pooling spreads a velocity past its object. A pixel must itself have changed by this
	// share of the change around it.
	ownShare = 0.45

	// A mover's pixels together pass their tests by leastEvidence, each by at most mostEvidence.
	leastEvidence = 25
	mostEvidence  = 2
)

// movers finds what moves against the background by more than noise explains.
type movers struct {
	found   *blobs
	moving  *plane.Plane // 1 in them, and 0 elsewhere
	u, v    *plane.Plane // the velocity against the background, noise and all
	resting bool         // all three are 0

	misfit, noise  *plane.Plane // the change that the velocity leaves unexplained: near, and pooled
	change, around *plane.Plane // the change that the background does not explain: near, and pooled

	sumU, sumV *plane.Plane
	expected   *plane.Plane // how many times the next step counts
	calm       bool         // the last step had no mover and no loud change

	slip *plane.Plane // the squared share of the background's speed that is put down to error

	energy, trace, bar, score, scratch *plane.Plane
}

// newMovers borrows the planes that the flow has finished with. They are in the processor's
// cache, and a frame's work is mostly a matter of how many planes it touches.
func newMovers(f *flow) *movers {
	like := f.u
	m := &movers{found: newBlobs(like), energy: f.before, trace: f.after, bar: f.r, scratch: f.scratch, score: f.drop, change: f.gx, around: f.gy}
	like.Allocate(&m.moving, &m.u, &m.v, &m.misfit, &m.noise, &m.sumU, &m.sumV, &m.expected, &m.slip)
	for y := range like.Height {
		for x := range like.Width {
			outward := max(1-float32(min(x, y, like.Width-1-x, like.Height-1-y))/rim, 0)
			slip := beyondSlip + float32(rimSlip*outward)
			m.slip.Row(y)[x] = slip * slip
		}
	}
	return m
}

func (m *movers) any() bool { return len(m.found.runs) > 0 }

// rest makes this a step in which nothing moved.
func (m *movers) rest() {
	if m.resting {
		return
	}
	m.resting = true
	m.found.reset()
	for _, p := range [...]*plane.Plane{m.moving, m.u, m.v} {
		clear(p.Pix)
	}
}

// forget drops what the earlier steps showed.
func (m *movers) forget() {
	clear(m.sumU.Pix)
	clear(m.sumV.Pix)
	m.expected.Fill(atShotStart)
	m.calm = false
}

// skipped makes up for steps that were not seen. Motion is expected where the picture
// changed over them.
func (m *movers) skipped(previous, current *plane.Plane, floor, contrast float32) {
	vec.SquaredDifference(m.expected.Pix, previous.Pix, current.Pix)
	m.expected.Blur(plane.Binomial9, m.scratch)
	vec.Affine(m.expected.Pix, m.expected.Pix, 1/max(overTime*floor, greyLevel*greyLevel*contrast*contrast), 0)
	vec.Clamp(m.expected.Pix, m.expected.Pix, 0, afterSkip)
}

func (m *movers) measureMisfit(f *flow) {
	vec.Misfit(m.misfit.Pix, f.gx.Pix, f.gy.Pix, f.u.Pix, f.v.Pix, f.drop.Pix)
	m.misfit.Blur(plane.Binomial3, m.scratch)
	m.noise.SetBlurred(m.misfit, plane.Binomial9, m.scratch)
}

// find scores each pixel by the worst of its tests, 1 being a pass, and keeps the blobs
// that pass well.
func (m *movers) find(s *scene) {
	m.resting = false
	f, b, floor := s.tracker.flows[mapLevel], s.background, s.noise.floor()
	vec.Combine(m.u.Pix, f.u.Pix, b.u.Pix, 1, -1)
	vec.Combine(m.v.Pix, f.v.Pix, b.v.Pix, 1, -1)
	vec.Energy(m.energy.Pix, m.u.Pix, m.v.Pix, f.xx.Pix, f.xy.Pix, f.yy.Pix, grainGradient*min(floor, loudestGrain*loudestGrain))
	vec.Combine(m.trace.Pix, f.xx.Pix, f.yy.Pix, 1, 1)
	vec.Clamp(m.noise.Pix, m.noise.Pix, floor, huge)

	m.scoreOverTime(f)
	loud := m.scoreAtOnce(max(noiseRange*floor, loudestNoise*loudestNoise*s.contrast*s.contrast))
	score, other := m.score.Pix, m.bar.Pix
	if b.moves {
		vec.Beyond(score, m.energy.Pix, m.trace.Pix, m.slip.Pix, voteNoise*floor, b.speed*b.speed, float32(beyondSpread*b.spread)+tiny)
	}
	vec.Mul(score, score, s.cover.inside.Pix)

	m.found.reset()
	if vec.Largest(score) > 1 {
		m.measureChange(s)
		vec.Ratio(other, m.change.Pix, m.around.Pix, 0, ownShare, tiny)
		vec.Mul(other, other, other)
		vec.Min(score, score, other, other)
		m.found.find(m.score, 1)
	}
	m.keepEvident()
	m.calm = !loud && !m.any()
}

func (m *movers) scoreOverTime(f *flow) {
	score, bar := m.score.Pix, m.bar.Pix
	vec.Combine(bar, m.noise.Pix, m.trace.Pix, overTime, leastDrift*leastDrift)
	vec.Accumulate(m.sumU.Pix, m.sumV.Pix, m.u.Pix, m.v.Pix, m.energy.Pix, bar, stepsKept, stepShare)
	vec.Energy(score, m.sumU.Pix, m.sumV.Pix, f.xx.Pix, f.xy.Pix, f.yy.Pix, 0)
	vec.Renew(m.expected.Pix, m.moving.Pix, expectedKept, afterMover)
	vec.Evidence(score, m.energy.Pix, m.noise.Pix, m.expected.Pix, bar, sumOverStep)
}

// scoreAtOnce raises the score where this step is enough. Loud change that no velocity
// explains counts only from its second step, so that a clock's tick or a lamp does not.
// It reports whether there was any.
func (m *movers) scoreAtOnce(ceiling float32) (loud bool) {
	now := m.bar.Pix
	vec.Excess(now, m.energy.Pix, m.noise.Pix, m.trace.Pix, ceiling, atOnce, leastJump*leastJump)
	m.bar.Isolate()
	if loud = vec.Largest(now) > 1; loud && m.calm {
		vec.Excess(now, m.energy.Pix, m.noise.Pix, m.trace.Pix, huge, atOnce, leastJump*leastJump)
	}
	vec.Max(m.score.Pix, m.score.Pix, now, now)
	return loud
}

// measureChange takes the frames as they are and not band-passed, which would put a halo
// round every edge.
func (m *movers) measureChange(s *scene) {
	previous := s.previous[mapLevel]
	if b := s.background; b.moves {
		m.change.Warp(previous, b.u, b.v, -1)
		previous = m.change
	}
	vec.AbsDiff(m.change.Pix, previous.Pix, s.current[luminance][mapLevel].Pix)
	m.change.Blur(plane.Binomial3, m.scratch)
	m.around.SetBlurred(m.change, plane.Binomial9, m.scratch)
	m.around.Blur(plane.Binomial9, m.scratch)
}

func (m *movers) keepEvident() {
	blobs := m.found.blobs
	vec.Clamp(m.score.Pix, m.score.Pix, 0, 1+mostEvidence)
	for _, r := range m.found.runs {
		blobs[r.blob].weight += r.sum(m.score) - float32(r.right-r.left)
	}
	m.found.keep(func(i int) bool { return blobs[i].weight >= leastEvidence })
	clear(m.moving.Pix)
	for _, r := range m.found.runs {
		m.moving.FillRect(r.left, r.y, r.right, r.y+1, 1)
	}
}
