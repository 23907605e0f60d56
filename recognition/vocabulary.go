package recognition

import (
	"crypto/sha256"
	_ "embed"
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"sync"

	"github.com/kinesix/kinesix/feed"
)

const vocabularyVersion = 1

//go:embed vocabulary.json
var vocabularyFile []byte

// vocabulary has the words for each kind of descriptor, by the kind's name.
type vocabulary struct {
	Version int `json:"version"`
	// ContextBank is the id of the banks that made the context that it was learned on.
	ContextBank string              `json:"context_bank"`
	Mixtures    map[string]*mixture `json:"mixtures"`

	id string
}

var shipped = sync.OnceValue(func() *vocabulary {
	v := &vocabulary{id: shortID("vocabulary", vocabularyFile)}
	if err := json.Unmarshal(vocabularyFile, v); err != nil {
		panic(err) // the file is part of the program
	}
	for _, m := range v.Mixtures {
		m.prepare()
	}
	return v
})

func shortID(name string, content []byte) string {
	hash := sha256.Sum256(content)
	return fmt.Sprintf("%s@%x", name, hash[:3])
}

// accepts refuses context that the words are not for.
func (v *vocabulary) accepts(f Features) error {
	wanted := f
	if f.ContextBank != "" {
		wanted.ContextBank = v.ContextBank
	}
	return wanted.accepts(f, "the vocabulary")
}

// vectorLen returns the length of the vectors for some features.
func (v *vocabulary) vectorLen(f Features) (length int) {
	for _, k := range kindsOf(f) {
		length += 2 * v.Mixtures[k.name].halfLen()
	}
	return length
}

// encode returns the vector, of length 1, of frames that all have samples. The even
// halves of all kinds come first, and then the odd halves.
func (v *vocabulary) encode(f Features, frames []*feed.Message) []float32 {
	kinds, w, total := kindsOf(f), newWindow(frames), float32(0)
	for _, k := range kinds {
		total += k.weight
	}
	vector := make([]float32, v.vectorLen(f))
	even, odd := halves(vector)
	for _, k := range kinds {
		m := v.Mixtures[k.name]
		size := m.halfLen()
		m.encode(even[:size], odd[:size], k.describe(w), sqrt(k.weight/total))
		even, odd = even[size:], odd[size:]
	}
	return vector
}

func halves[T any](vector []T) (even, odd []T) { return vector[:len(vector)/2], vector[len(vector)/2:] }

// LearnVocabulary writes a vocabulary file, such as the one that this package is built
// with, from short runs of frames whose samples have context. contextMirror is -1 for
// each number of a context that changes sign in a mirror image, and 1 for the others.
func LearnVocabulary(w io.Writer, windows [][]*feed.Message, contextMirror []float32) error {
	f := featuresOf(windows[0][0])
	v := vocabulary{Version: vocabularyVersion, ContextBank: f.ContextBank, Mixtures: map[string]*mixture{}}
	for _, k := range kindsOf(f) {
		var descriptors []float32
		for _, frames := range windows {
			descriptors = append(descriptors, k.describe(newWindow(frames))...)
		}
		v.Mixtures[k.name] = learnMixture(descriptors, slices.Concat(contextMirror[k.from:k.to], k.mirror), k.words)
	}
	return json.NewEncoder(w).Encode(v)
}
