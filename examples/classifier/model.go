package main

import (
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"os"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/optimize"
	"gonum.org/v1/gonum/stat"

	"github.com/kinesix/kinesix/feed"
)

const (
	modelVersion = 1
	// penalty shrinks the weights, which matters with few clips.
	penalty = 0.01
	// knee is where compress turns from linear to logarithmic.
	knee = 0.01
)

// model is multinomial logistic regression on a window's standardised summary.
type model struct {
	Version     int      `json:"version"`
	Bank        string   `json:"bank"`
	MotionModel string   `json:"motion_model"`
	Window      int      `json:"window"`
	Labels      []string `json:"labels"`

	Centre []float64 `json:"centre"`
	Scale  []float64 `json:"scale"`
	// Weights has a row for each label: a number for each input, and then a bias.
	Weights []float64 `json:"weights"`
}

type example struct {
	label   string
	summary []float64
}

// compress keeps the fastest motion from drowning differences among the slow.
func compress(v float64) float64 { return math.Asinh(v / knee) }

func (m *model) suits(frame *feed.Message) bool {
	return frame.Bank == m.Bank && frame.Model == m.MotionModel
}

func (m *model) inputs(summary []float64) []float64 {
	x := make([]float64, len(summary), len(summary)+1)
	for i, v := range summary {
		x[i] = (compress(v) - m.Centre[i]) / m.Scale[i]
	}
	return append(x, 1)
}

// logProbabilities has one for each row of weights.
func logProbabilities(weights, x []float64) []float64 {
	var scores []float64
	for row := range slices.Chunk(weights, len(x)) {
		scores = append(scores, floats.Dot(row, x))
	}
	floats.AddConst(-floats.LogSumExp(scores), scores)
	return scores
}

func (m *model) predict(summary []float64) (label string, probability float64) {
	scores := logProbabilities(m.Weights, m.inputs(summary))
	best := floats.MaxIdx(scores)
	return m.Labels[best], math.Exp(scores[best])
}

func (m *model) standardise(examples []example) {
	column := make([]float64, len(examples))
	for i := range examples[0].summary {
		for j, e := range examples {
			column[j] = compress(e.summary[i])
		}
		mean, deviation := stat.MeanStdDev(column, nil)
		m.Centre, m.Scale = append(m.Centre, mean), append(m.Scale, max(deviation, 1e-6))
	}
}

func (m *model) fit(examples []example) error {
	count := map[string]int{}
	for _, e := range examples {
		count[e.label]++
	}
	if m.Labels = slices.Sorted(maps.Keys(count)); len(m.Labels) < 2 {
		return fmt.Errorf("the stored clips have the labels %v, and it takes two: ingest a folder for each, or see --label", m.Labels)
	}
	m.standardise(examples)
	inputs := make([][]float64, len(examples))
	for i, e := range examples {
		inputs[i] = m.inputs(e.summary)
	}

	// The loss is the cross-entropy, with every label weighing the same.
	n := len(inputs[0])
	loss := func(gradient, weights []float64) float64 {
		floats.ScaleTo(gradient, penalty, weights)
		sum := penalty / 2 * floats.Dot(weights, weights)
		for i, e := range examples {
			share := 1 / float64(len(m.Labels)*count[e.label])
			for k, logP := range logProbabilities(weights, inputs[i]) {
				miss := math.Exp(logP)
				if m.Labels[k] == e.label {
					sum -= share * logP
					miss--
				}
				floats.AddScaled(gradient[k*n:(k+1)*n], share*miss, inputs[i])
			}
		}
		return sum
	}
	unused := make([]float64, n*len(m.Labels))
	result, err := optimize.Minimize(optimize.Problem{
		Func: func(weights []float64) float64 { return loss(unused, weights) },
		Grad: func(gradient, weights []float64) { loss(gradient, weights) },
	}, make([]float64, len(unused)), &optimize.Settings{GradientThreshold: 1e-5}, &optimize.LBFGS{})
	if err != nil {
		return err
	}
	m.Weights = result.X
	return nil
}

func (m *model) save(path string) error {
	data, err := json.Marshal(m)
	if err != nil {
		return err
	}
	return os.WriteFile(path, append(data, '\n'), 0o666)
}

func loadModel(path string) (*model, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	m := new(model)
	err = json.Unmarshal(data, m)
	n := len(m.Centre)
	if err != nil || m.Version != modelVersion || len(m.Labels) == 0 || len(m.Scale) != n || len(m.Weights) != (n+1)*len(m.Labels) {
		return nil, fmt.Errorf("%s is not a model of version %d, as this classifier's train writes", path, modelVersion)
	}
	return m, nil
}
