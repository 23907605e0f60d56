package visual

import (
	"errors"
	"fmt"

	"github.com/kinesix/kinesix/filters"
	"github.com/kinesix/kinesix/internal/file/npy"
	"github.com/kinesix/kinesix/pipeline"
	"github.com/kinesix/kinesix/saliency"
)

// maps streams dense maps to stem.saliency.npy, stem.channels.npy and stem.features.npy,
// with one item for each frame message. An array has one shape, so if the picture's shape changes, three
// more files start, with that frame's number in their names.
type maps struct {
	stem   string
	bank   *filters.Bank
	inputs []string

	saliency, channels, features saliency.Map
	writers                      []*npy.Writer
}

func (m *maps) Watch(view pipeline.View) error {
	if err := m.add(view); err != nil {
		m.discard()
		return fmt.Errorf("writing the maps: %w", err)
	}
	return nil
}

func (m *maps) add(view pipeline.View) error {
	width, height := m.saliency.Width, m.saliency.Height
	view.Analyzer.Saliency(&m.saliency)
	view.Analyzer.Motion(&m.channels)
	reduce(&m.features, &m.channels, m.bank)
	if m.saliency.Width != width || m.saliency.Height != height {
		if err := m.begin(view.Message.Frame); err != nil {
			return err
		}
	}
	for i, values := range [][]float32{m.saliency.Values, m.channels.Values, m.features.Values} {
		if err := m.writers[i].Write(values); err != nil {
			return err
		}
	}
	return nil
}

func (m *maps) begin(frame int) error {
	stem := m.stem
	if m.writers != nil {
		stem = fmt.Sprintf("%s.from%d", stem, frame)
	}
	if err := m.Close(); err != nil {
		return err
	}
	width, height := m.saliency.Width, m.saliency.Height
	shapes := [][]int{{height, width}, {height, width, m.channels.Depth}, {height, width, m.features.Depth}}
	for i, name := range []string{"saliency", "channels", "features"} {
		writer, err := npy.Create(stem+"."+name+".npy", m.inputs, shapes[i]...)
		if err != nil {
			return err
		}
		m.writers = append(m.writers, writer)
	}
	return nil
}

func (m *maps) Close() (err error) {
	defer m.discard()
	for _, writer := range m.writers {
		err = errors.Join(err, writer.Commit())
	}
	return err
}

func (m *maps) discard() {
	for _, writer := range m.writers {
		writer.Discard()
	}
	m.writers = nil
}

// reduce applies a bank in every cell.
func reduce(dst, channels *saliency.Map, bank *filters.Bank) {
	dst.Reset(channels.Width, channels.Height, bank.Outputs())
	for y := range dst.Height {
		for x := range dst.Width {
			bank.Apply(dst.At(x, y), channels.At(x, y))
		}
	}
}
