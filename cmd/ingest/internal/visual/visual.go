// Package visual saves what the analysis saw: a preview clip, dense maps and the
// paper's figures.
package visual

import (
	"errors"
	"path/filepath"
	"slices"

	"github.com/kinesix/kinesix/pipeline"
)

// Options say what to save. Empty fields save nothing.
type Options struct {
	// Preview gives the path of a source's preview.
	Preview func(source string) string
	// Maps is the folder for dense maps, and for the figures of frame Figure.
	Maps   string
	Figure *int
	// MapKinds are some of saliency, channels and features.
	MapKinds []string
	// Inputs are never written over.
	Inputs []string
}

// Writers save the visuals of one source.
type Writers []interface {
	Watch(pipeline.View) error
	Close(whole bool) error
}

// Open starts the visuals of a source.
func (o Options) Open(source string, analysis pipeline.Options, framesPerSecond float64) (w Writers) {
	bank := analysis.Bank
	if o.Preview != nil {
		w = append(w, &preview{path: o.Preview(source), rate: framesPerSecond, inputs: o.Inputs, config: analysis.Config.Analysis})
	}
	stem := filepath.Join(o.Maps, source)
	if o.Maps != "" {
		w = append(w, &maps{stem: stem, kinds: slices.Compact(slices.Sorted(slices.Values(o.MapKinds))), bank: bank, inputs: o.Inputs})
	}
	if o.Figure != nil {
		w = append(w, &figures{stem: stem, frame: *o.Figure, bank: bank, inputs: o.Inputs})
	}
	return w
}

// Watch adds a frame.
func (w Writers) Watch(view pipeline.View) (err error) {
	for _, writer := range w {
		err = errors.Join(err, writer.Watch(view))
	}
	return err
}

// Close puts each file in place, unless it has no frames or has failed. If the clip was
// not read whole, an earlier file stays, and the new one goes beside it.
func (w Writers) Close(whole bool) (err error) {
	for _, writer := range w {
		err = errors.Join(err, writer.Close(whole))
	}
	return err
}
