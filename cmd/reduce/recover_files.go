package main

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"slices"

	"github.com/kinesix/kinesix/feed"
	"github.com/kinesix/kinesix/filters"
	"github.com/kinesix/kinesix/internal/app/results"
)

// recoveredSample is one line of reduce recover's output.
type recoveredSample struct {
	Schema int `json:"schema"`
	Sample int `json:"sample"`
	*samplePlace
	Channels  []float32 `json:"channels"`
	Active    []int     `json:"active"`
	Residual  float32   `json:"residual"`
	Ambiguous bool      `json:"ambiguous"`
	Doubt     string    `json:"doubt,omitempty"`
	Rivals    [][]int   `json:"rivals,omitempty"`
}

type samplePlace struct {
	Source string  `json:"source"`
	Frame  int     `json:"frame"`
	X      float32 `json:"x"`
	Y      float32 `json:"y"`
}

// recoveryWriter recovers each sample that it is given, and writes a line for it.
type recoveryWriter struct {
	*recoverCommand
	choice             *bankChoice
	recoverers         map[*filters.Bank]*filters.Recoverer
	lines              *json.Encoder
	samples, ambiguous int
}

func (c *recoverCommand) recoverFiles(ctx context.Context, out io.Writer, choice *bankChoice) error {
	w := &recoveryWriter{recoverCommand: c, choice: choice, recoverers: map[*filters.Bank]*filters.Recoverer{}, lines: json.NewEncoder(out)}
	in := inputs{Paths: c.Paths}
	if err := in.read(ctx, results.Handler{Want: results.Features, Only: true, Message: w.message, Rows: w.table}); err != nil {
		return err
	}
	if w.samples == 0 {
		return errNoSamples
	}
	fmt.Fprintf(os.Stderr, "%d samples, %d of them ambiguous\n", w.samples, w.ambiguous)
	return nil
}

func (w *recoveryWriter) message(m *feed.Message) error {
	bank, err := w.choice.forModel(m.Model)
	if err != nil {
		return err
	}
	if !bank.Made(m.Bank) {
		return fmt.Errorf("the features were made by %s, not %s: name that bank with --bank", m.Bank, bank.ID())
	}
	for _, s := range m.Samples {
		if err := w.write(bank, s.Features, &samplePlace{m.Source, m.Frame, s.X, s.Y}); err != nil {
			return err
		}
	}
	return nil
}

func (w *recoveryWriter) table(width int, values []float32) error {
	for row := range slices.Chunk(values, width) {
		if err := w.write(w.choice.any, row, nil); err != nil {
			return err
		}
	}
	return nil
}

func (w *recoveryWriter) write(bank *filters.Bank, features []float32, place *samplePlace) (err error) {
	if len(features) != bank.Outputs() || !finite(features) {
		return fmt.Errorf("sample %d is %.3g, not the %d finite features of bank %s", w.samples+1, features, bank.Outputs(), bank.Name())
	}
	if w.recoverers[bank] == nil {
		if w.recoverers[bank], err = filters.NewRecoverer(bank, w.Tolerance); err != nil {
			return err
		}
	}
	r := w.recover(w.recoverers[bank], features)
	line := recoveredSample{
		Schema: 1, Sample: w.samples, samplePlace: place, Channels: make([]float32, bank.Inputs()), Active: append([]int{}, r.Active...),
		Residual: float32(r.Residual), Ambiguous: r.Ambiguous(), Doubt: r.Doubt,
	}
	for i, channel := range r.Active {
		line.Channels[channel] = float32(r.Amplitudes[i])
	}
	for _, rival := range r.Rivals {
		line.Rivals = append(line.Rivals, rival.Active)
	}
	if w.samples++; line.Ambiguous {
		w.ambiguous++
	}
	return w.lines.Encode(line)
}
