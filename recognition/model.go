package recognition

import (
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/kinesix/kinesix/internal/file/patherr"
	"github.com/kinesix/kinesix/internal/kernel/vec"
)

// ModelVersion is the version of the model file that this package writes. Version 1 was
// that of the example classifier in Kinesix 0.1.0.
const ModelVersion = 2

// Model labels stretches. Any number of goroutines may share one.
type Model struct {
	Version int      `json:"version"`
	Labels  []string `json:"labels"`
	// Features and Vocabulary say how the vectors that it was trained on were made.
	Features   Features `json:"features"`
	Vocabulary string   `json:"vocabulary"`
	// Window is the seconds of footage that were described at a time.
	Window    float64   `json:"window"`
	Training  Training  `json:"training"`
	Sharpness Sharpness `json:"sharpness"`
	Stillness Stillness `json:"stillness,omitzero"`
	// A label's score is the product of its weights with a vector, plus its bias.
	Biases  []float32 `json:"biases"`
	Weights []Weights `json:"weights"`
}

// Training records what a model was learned from, and how it did in cross-validation.
type Training struct {
	// Inputs is for the caller to fill in: the names of the files, or NATS.
	Inputs []string `json:"inputs,omitempty"`
	// Clips counts the clips or stretches of each label.
	Clips map[string]int `json:"clips"`
	// These are from the Evaluation. Tested counts its trials.
	HeldOut  string  `json:"held_out"`
	Tested   int     `json:"tested"`
	Accuracy float64 `json:"accuracy"`
	Chance   float64 `json:"chance"`
}

// Weights are, in JSON, the base64 of their little-endian bytes.
type Weights []float32

// MarshalJSON implements json.Marshaler.
func (w Weights) MarshalJSON() ([]byte, error) { return json.Marshal(w.bytes()) }

func (w Weights) bytes() []byte {
	raw, _ := binary.Append(nil, binary.LittleEndian, []float32(w)) // only other types fail
	return raw
}

// UnmarshalJSON implements json.Unmarshaler.
func (w *Weights) UnmarshalJSON(data []byte) error {
	var raw []byte
	if err := json.Unmarshal(data, &raw); err != nil {
		return err
	}
	*w = make(Weights, len(raw)/4)
	_, err := binary.Decode(raw, binary.LittleEndian, []float32(*w))
	return err
}

// Answer is a model's label for a stretch. As JSON, it is what is published on
// kinesix.labels.<source>.
type Answer struct {
	*Stretch
	// Still says that nothing moves in the stretch, unless the camera shakes.
	Still bool `json:"still,omitempty"`
	// Label is empty if the stretch has no samples, or if it is still and no label was
	// learned from still footage. Score is its probability.
	Label string  `json:"label"`
	Score float64 `json:"score"`
	// Scores has the probability of each of the model's Labels.
	Scores []float64 `json:"-"`
}

// Embedder returns an Embedder whose stretches suit the model, and which refuses
// features that do not.
func (m *Model) Embedder(window float64) *Embedder { return &Embedder{Window: window, model: m} }

// Classify labels a stretch from the model's own Embedder.
func (m *Model) Classify(s *Stretch) (Answer, error) {
	if s.Vector == nil {
		return Answer{Stretch: s}, nil
	}
	if err := m.Features.Matches(s.Features, "the model"); err != nil {
		return Answer{}, fmt.Errorf("%s: %w", s.Name(), err)
	}
	scores, sharpness := slices.Clone(m.Biases), m.Sharpness.Clip
	for i, weights := range m.Weights {
		scores[i] += vec.Dot(weights, s.Vector)
	}
	if s.windows == 1 {
		sharpness = m.Sharpness.Window
	}
	answer := Answer{Stretch: s, Still: m.Stillness.isStill(s.activity), Scores: m.Stillness.probabilities(s.activity, scores, sharpness)}
	if answer.Scores != nil {
		best := floats.MaxIdx(answer.Scores)
		answer.Label, answer.Score = m.Labels[best], answer.Scores[best]
	}
	return answer, nil
}

// ID returns "classifier@" and a short hash of what decides the model's answers.
func (m *Model) ID() string {
	content := fmt.Appendf(nil, "%q %v %v %v %v", m.Labels, m.Window, m.Sharpness, m.Stillness, m.Biases)
	for _, weights := range m.Weights {
		content = append(content, weights.bytes()...)
	}
	return shortID("classifier", content)
}

// Write writes the model file.
func (m *Model) Write(w io.Writer) error {
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	return encoder.Encode(m)
}

// LoadModel reads a model file. Its errors start with the path.
func LoadModel(path string) (*Model, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, patherr.Cause(err))
	}
	defer file.Close()
	m := new(Model)
	if err := m.check(json.NewDecoder(file).Decode(m)); err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return m, nil
}

// check looks at the version before the decoder's error, as other versions have other types.
func (m *Model) check(decoding error) error {
	switch {
	case m.Version > ModelVersion:
		return fmt.Errorf("the model has version %d, from a newer Kinesix; upgrade to read it", m.Version)
	case m.Version == 1 && len(m.Labels) > 0:
		return errors.New("the model is from the example classifier of Kinesix 0.1.0, and only that program runs it; train it again")
	case decoding != nil:
		return fmt.Errorf("it is not a model as reduce train writes: %w", decoding)
	case m.Version != ModelVersion:
		return errors.New("it is not a model as reduce train writes")
	case m.Vocabulary != shipped().id:
		return fmt.Errorf("the model was trained with %s, and this version of Kinesix has %s; train it again", m.Vocabulary, shipped().id)
	case !m.isWhole():
		return errors.New("the model is damaged: its labels, weights and settings do not fit together")
	}
	return nil
}

func (m *Model) isWhole() bool {
	labels, outputs := len(m.Labels), m.Features.Outputs
	if labels < 2 || len(m.Weights) != labels || len(m.Biases) != labels || outputs < 1 || outputs > len(m.Weights[0]) {
		return false
	}
	if !m.Stillness.suits(labels) {
		return false
	}
	length := shipped().vectorLen(m.Features)
	return m.Window > 0 && m.Sharpness.Window > 0 && m.Sharpness.Clip > 0 && !slices.ContainsFunc(m.Weights, func(w Weights) bool {
		return len(w) != length || !(vec.Dot(w, w) <= math.MaxFloat32)
	})
}
