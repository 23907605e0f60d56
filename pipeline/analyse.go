package pipeline

import (
	"slices"

	"github.com/kinesix/kinesix/feed"
	"github.com/kinesix/kinesix/motioncontext"
	"github.com/kinesix/kinesix/picture"
	"github.com/kinesix/kinesix/saliency"
)

// longestGap is the most seconds of dropped frames across which motion is measured.
// Over a longer step, brisk motion reads in the wrong direction.
const longestGap = 0.15

var (
	changeFlags = map[saliency.Change]feed.Flag{
		saliency.Repeat: feed.FlagRepeat, saliency.First: feed.FlagFirst, saliency.Resize: feed.FlagResize,
		saliency.Cut: feed.FlagCut, saliency.Lighting: feed.FlagLighting,
	}
	breakFlags = map[picture.Break]feed.Flag{picture.Reconnected: feed.FlagReconnect, picture.Damaged: feed.FlagDamage}
)

// analyse is the second stage. It follows the frames before the start too, because
// a repeat or a cut is judged by what came before it.
func (r *run) analyse(shrunk <-chan *slot, analysed chan<- *slot) error {
	r.analyzer.Reset()
	r.history.Reset()
	for s := range shrunk {
		broken := s.frame.Break != picture.NoBreak || s.frame.Dropped > 0 && s.step > longestGap
		if broken || s.restart {
			r.analyzer.Skip()
		}
		change := r.analyzer.Next(&s.grid)
		if r.options.Context {
			r.remember(s, change)
		}
		if s.wanted {
			r.label(s, change, broken)
			r.measure(s, change)
			r.sample(s, change)
			if err := r.watch(s); err != nil {
				return err
			}
		}
		analysed <- s
	}
	return nil
}

// remember adds the frame to the past that context describes.
func (r *run) remember(s *slot, change saliency.Change) {
	if change.HasMotion() {
		r.history.Add(r.analyzer.Field(), change, s.frame.Time)
	} else if change == saliency.Cut || change == saliency.Resize {
		r.history.Reset()
	}
}

// label fills in all of the slot's message but its samples.
func (r *run) label(s *slot, change saliency.Change, broken bool) {
	m, flags := &s.message, s.message.Flags[:0]
	if flag, ok := changeFlags[change]; ok && !broken {
		flags = append(flags, flag)
	}
	if flag, ok := breakFlags[s.frame.Break]; ok {
		flags = append(flags, flag)
	}
	if s.frame.Dropped > 0 {
		flags = append(flags, feed.FlagGap)
	}
	samples := m.Samples[:0]
	*m = r.header
	m.Type, m.Frame, m.Time, m.Wall = feed.TypeFrame, s.number, s.frame.Time, s.frame.Wall
	m.Width, m.Height = s.frame.Size()
	m.Flags, m.Samples = flags, samples
}

// measure fills in the numbers of the whole frame.
func (r *run) measure(s *slot, change saliency.Change) {
	if !change.HasMotion() || !r.analyzer.HasVelocity() {
		return
	}
	s.motion, s.background = feed.Motion(r.analyzer.Amount()), feed.Background(r.analyzer.Background())
	s.message.Motion, s.message.Background = &s.motion, &s.background
	if len(r.regions) == 0 {
		return
	}
	r.amounts, s.regions = r.analyzer.Regions(r.amounts), s.regions[:0]
	for i, amount := range r.amounts {
		s.regions = append(s.regions, feed.Region{Name: r.regions[i].Name, Motion: feed.Motion(amount)})
	}
	s.message.Regions = s.regions
}

func (r *run) sample(s *slot, change saliency.Change) {
	r.points = r.points[:0]
	if !change.HasMotion() {
		return
	}
	options := &r.options
	r.points = r.analyzer.Sample(r.points, options.Config.Samples, options.Config.Seed, s.index)
	s.values = s.values[:0]
	for i := range r.points {
		point := &r.points[i]
		sample := feed.Sample{X: point.X, Y: point.Y, Saliency: point.Saliency, VX: point.VX, VY: point.VY}
		sample.Features = s.take(options.Bank.Outputs())
		options.Bank.Apply(sample.Features, point.Channels[:])
		if options.Channels {
			sample.Channels = s.take(saliency.Channels)
			copy(sample.Channels, point.Channels[:])
		}
		if options.Colour {
			sample.Colour = s.take(saliency.ColourChannels)
			r.analyzer.Colour((*[saliency.ColourChannels]float32)(sample.Colour), point)
		}
		if r.texture != nil {
			sample.Texture = s.take(options.Texture.Len())
			r.texture.Energies(sample.Texture, &s.frame, point.X, point.Y)
		}
		if options.Context {
			sample.Context = s.take(motioncontext.Len)
			r.history.Around(&r.histograms, point.X/float32(s.message.Width), point.Y/float32(s.message.Height))
			motioncontext.Shipped().Reduce(sample.Context, &r.histograms)
		}
		s.message.Samples = append(s.message.Samples, sample)
	}
}

// take returns room for count values. If the memory has to grow, the values taken
// before stay where they are.
func (s *slot) take(count int) []float32 {
	used := len(s.values)
	s.values = slices.Grow(s.values, count)[:used+count]
	return s.values[used : used+count : used+count]
}

func (r *run) watch(s *slot) error {
	if r.job.Watch == nil {
		return nil
	}
	return r.job.Watch(View{Frame: &s.frame, Message: &s.message, Points: r.points, Analyzer: r.analyzer})
}
