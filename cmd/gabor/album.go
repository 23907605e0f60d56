package main

import (
	"cmp"
	"math/rand/v2"
	"slices"

	"github.com/kinesix/kinesix/filters/patch"
)

// album keeps the pictures to learn from. When they outgrow its room it keeps an
// even random sample: each gets a random number, its lot, and the highest lots are dropped.
type album struct {
	room    int // bytes
	random  *rand.Rand
	kept    []entry
	highest float64 // no lot from here up is kept
	offered int
}

type entry struct {
	image *patch.Image
	lot   float64
}

func newAlbum(room int, seed uint64) *album {
	return &album{room: room, random: rand.New(rand.NewPCG(seed, 2)), highest: 1}
}

func (a *album) add(m *patch.Image) {
	a.offered++
	if lot := a.random.Float64(); lot < a.highest {
		a.kept, a.room = append(a.kept, entry{m, lot}), a.room-2*len(m.Pix)
	}
	for a.room < 0 && len(a.kept) > 1 {
		last := slices.MaxFunc(a.kept, func(x, y entry) int { return cmp.Compare(x.lot, y.lot) })
		a.kept = slices.DeleteFunc(a.kept, func(e entry) bool { return e == last })
		a.room, a.highest = a.room+2*len(last.image.Pix), last.lot
	}
}

func (a *album) images() (images []*patch.Image) {
	for _, e := range a.kept {
		images = append(images, e.image)
	}
	return images
}
