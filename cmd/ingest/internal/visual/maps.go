package visual

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/kinesix/kinesix/filters"
	"github.com/kinesix/kinesix/internal/file/npy"
	"github.com/kinesix/kinesix/pipeline"
	"github.com/kinesix/kinesix/saliency"
)

// The kinds of dense map, as they are named in files and flags.
const (
	saliencyKind = "saliency"
	channelsKind = "channels"
	featuresKind = "features"
)

// maps streams each kind of dense map to stem.KIND.npy, with one item for each frame
// message. An array has one shape, so if the picture's shape changes, new files start,
// with that frame's number in their names.
type maps struct {
	stem   string
	kinds  []string
	bank   *filters.Bank
	inputs []string

	// One frame's maps are saved while the next frame's are measured.
	measured, saving frameMaps
	background

	features      saliency.Map
	writers       []*npy.Writer // one for each kind
	width, height int
}

type frameMaps struct {
	frame              int
	saliency, channels saliency.Map
}

func (m *maps) Watch(view pipeline.View) error {
	m.measured.frame = view.Message.Frame
	if slices.Contains(m.kinds, saliencyKind) {
		view.Analyzer.Saliency(&m.measured.saliency)
	}
	if slices.Contains(m.kinds, channelsKind) || slices.Contains(m.kinds, featuresKind) {
		view.Analyzer.Motion(&m.measured.channels)
	}
	if err := m.wait(); err != nil {
		return err
	}
	m.measured, m.saving = m.saving, m.measured
	m.start("writing the maps", m.save)
	return nil
}

func (m *maps) save() error {
	width, height := cmp.Or(m.saving.saliency.Width, m.saving.channels.Width), cmp.Or(m.saving.saliency.Height, m.saving.channels.Height)
	if slices.Contains(m.kinds, featuresKind) {
		reduce(&m.features, &m.saving.channels, m.bank)
	}
	if width != m.width || height != m.height {
		m.width, m.height = width, height
		if err := m.begin(); err != nil {
			return err
		}
	}
	for i, kind := range m.kinds {
		if err := m.writers[i].Write(m.of(kind).Values); err != nil {
			return err
		}
	}
	return nil
}

func (m *maps) of(kind string) *saliency.Map {
	switch kind {
	case saliencyKind:
		return &m.saving.saliency
	case channelsKind:
		return &m.saving.channels
	}
	return &m.features
}

func (m *maps) begin() error {
	stem := m.stem
	if m.writers != nil {
		stem = fmt.Sprintf("%s.from%d", stem, m.saving.frame)
	}
	if err := m.commit(true); err != nil {
		return err
	}
	for _, kind := range m.kinds {
		shape := []int{m.height, m.width}
		if kind != saliencyKind {
			shape = append(shape, m.of(kind).Depth)
		}
		writer, err := npy.Create(stem+"."+kind+".npy", m.inputs, shape...)
		if err != nil {
			return err
		}
		m.writers = append(m.writers, writer)
	}
	return nil
}

func (m *maps) commit(whole bool) (err error) {
	for _, writer := range m.writers {
		if whole {
			err = errors.Join(err, writer.Commit())
		} else {
			err = errors.Join(err, writer.CommitPart(m.inputs...))
		}
	}
	m.writers = nil
	return err
}

func (m *maps) Close(whole bool) error {
	if err := m.wait(); err != nil {
		for _, writer := range m.writers {
			writer.Discard()
		}
		return err
	}
	return m.commit(whole)
}

// reduce applies a bank in every cell.
func reduce(dst, channels *saliency.Map, bank *filters.Bank) {
	dst.Reset(channels.Width, channels.Height, bank.Outputs())
	var last *[saliency.Channels]float32
	for i, n := 0, dst.Depth; i < dst.Width*dst.Height; i++ {
		// Where nothing moves, the cells are all alike.
		if cell := (*[saliency.Channels]float32)(channels.Values[i*saliency.Channels:]); last != nil && *cell == *last {
			copy(dst.Values[i*n:][:n], dst.Values[(i-1)*n:])
		} else {
			bank.Apply(dst.Values[i*n:][:n], cell[:])
			last = cell
		}
	}
}
