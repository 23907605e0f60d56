package visual

import (
	"errors"
	"fmt"
	"image/png"
	"io"
	"slices"

	"github.com/kinesix/kinesix/filters"
	"github.com/kinesix/kinesix/internal/file/atomicfile"
	"github.com/kinesix/kinesix/pipeline"
	"github.com/kinesix/kinesix/saliency"
)

// figures draws figures 1 and 5 of the motion paper for one frame, as stem.figure1.png
// and stem.figure5.png. Figure 5 shows the bank beside the paper's three.
type figures struct {
	stem   string
	frame  int
	bank   *filters.Bank
	inputs []string
	seen   bool
}

// Watch draws the figures if this is their frame.
func (f *figures) Watch(view pipeline.View) error {
	if view.Message.Frame != f.frame {
		return nil
	}
	f.seen = true
	if len(view.Points) == 0 {
		return fmt.Errorf("frame %d has no motion to draw: it is flagged %v", f.frame, view.Message.Flags)
	}
	var channels saliency.Map
	view.Analyzer.Motion(&channels)
	return errors.Join(
		f.save("figure1", view, channelRows(&channels)),
		f.save("figure5", view, f.bankRows(&channels, view.Message.Model)))
}

// Close reports a frame that never came.
func (f *figures) Close(bool) error {
	if !f.seen {
		return fmt.Errorf("no figures: frame %d was not reached", f.frame)
	}
	return nil
}

func (f *figures) save(name string, view pipeline.View, rows []row) error {
	return atomicfile.Write(f.stem+"."+name+".png", f.inputs, func(w io.Writer) error {
		return png.Encode(w, sheet(view, rows))
	})
}

// channelRows averages the channels by scale and by direction.
func channelRows(channels *saliency.Map) []row {
	byScale := row{labels: numbered("scale ", saliency.Scales)}
	byScale.values.Reset(channels.Width, channels.Height, saliency.Scales)
	for i, value := range channels.Values {
		byScale.values.Values[i/saliency.Channels*saliency.Scales+i%saliency.Scales] += value / saliency.Directions
	}
	byDirection := row{labels: []string{"right", "up", "left", "down", "horizontal", "vertical"}}
	reduce(&byDirection.values, channels, filters.Mean())
	return []row{byScale, byDirection}
}

func (f *figures) bankRows(channels *saliency.Map, model string) []row {
	banks := []*filters.Bank{filters.Orthonormal(), filters.Laguerre()}
	// Only the presets' models have a shipped bank.
	if learned, err := filters.Load("ica", model); err == nil {
		banks = slices.Insert(banks, 0, learned)
	}
	if !slices.ContainsFunc(banks, func(b *filters.Bank) bool { return b.ID() == f.bank.ID() }) {
		banks = append(banks, f.bank)
	}
	rows := make([]row, len(banks))
	for i, bank := range banks {
		rows[i].labels = numbered(bank.Name()+" ", bank.Outputs())
		reduce(&rows[i].values, channels, bank)
	}
	return rows
}

func numbered(prefix string, count int) []string {
	labels := make([]string, count)
	for i := range labels {
		labels[i] = fmt.Sprint(prefix, i+1)
	}
	return labels
}
