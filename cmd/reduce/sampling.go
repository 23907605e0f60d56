package main

import (
	"cmp"
	"context"
	"fmt"

	"github.com/kinesix/kinesix/feed"
	"github.com/kinesix/kinesix/filters"
	"github.com/kinesix/kinesix/internal/app/results"
)

// sampling is the flags of the commands that summarise their input.
type sampling struct {
	Colour    bool   `help:"Use the luminance, red-green and blue-yellow channels of ingest --colour, and reduce each by itself."`
	Reservoir uint   `placeholder:"N" help:"How many samples, chosen at random, ICA sees. The covariance always uses them all. Default: 260000."`
	Seed      uint64 `placeholder:"N" help:"Decides the reservoir and where FastICA starts. The default is fixed."`
}

// parts is the number of kinds of channel that are each reduced alone.
func (s sampling) parts() int {
	if s.Colour {
		return results.ColourChannels / filters.Scales
	}
	return 1
}

func (s sampling) collect(ctx context.Context, in *inputs) (samples *filters.Samples, err error) {
	group, width := results.Channels, filters.Channels
	if s.Colour {
		group, width = results.Colour, results.ColourChannels
	}
	add := func(width int, values []float32) (err error) {
		if samples == nil {
			if samples, err = filters.NewSamples(width, int(s.Reservoir), s.Seed); err != nil {
				return err
			}
		}
		if width != samples.Inputs() {
			return fmt.Errorf("its rows have %d columns, but those of the earlier input have %d", width, samples.Inputs())
		}
		return samples.Add(values)
	}
	var model string
	var frame []float32
	err = in.read(ctx, results.Handler{Want: group, Only: true, Rows: add, Message: func(m *feed.Message) error {
		if len(m.Samples) == 0 {
			return nil
		}
		if !filters.SameModel(model, m.Model) {
			return fmt.Errorf("%s comes from the motion model %s, but earlier samples from %s: a bank suits only one", m.Source, m.Model, model)
		}
		model, frame = cmp.Or(model, m.Model), frame[:0]
		for i := range m.Samples {
			values, err := valuesOf(m, &m.Samples[i], group, width)
			if err != nil {
				return err
			}
			frame = append(frame, values...)
		}
		return add(width, frame)
	}})
	if err != nil {
		return nil, err
	}
	if samples == nil || samples.Count() == 0 {
		return nil, errNoSamples
	}
	samples.Model, samples.Sources = model, in.names()
	return samples, nil
}
