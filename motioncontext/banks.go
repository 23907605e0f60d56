package motioncontext

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"embed"
	"fmt"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"sync"

	"github.com/kinesix/kinesix/filters"
	"github.com/kinesix/kinesix/internal/kernel/vec"
)

const (
	// Len is how many numbers a context has: 32 of each kind, the most telling first.
	Len = len(kinds) * outputs
	// Unit is what a standard deviation is worth in a context, whose numbers are whole and
	// lie from -127 to 127.
	Unit = 16

	outputs = 32
	// revision is part of the id. Raise it when the histograms change, and learn the banks again.
	revision = 1
)

//go:embed banks/*.json
var shippedFiles embed.FS

// Banks reduce Histograms to a context. Any number of goroutines may share them.
type Banks struct {
	banks [len(kinds)]*filters.Bank
	wide  [len(kinds)]*filters.WideBank
	id    string
}

// Shipped returns the banks that ingest --context uses.
var Shipped = sync.OnceValue(func() *Banks {
	b, err := load(shippedFiles)
	if err != nil {
		panic(err) // the files are part of the program
	}
	return b
})

func load(files fs.FS) (*Banks, error) {
	b := new(Banks)
	for i, k := range kinds {
		file, err := files.Open("banks/" + k.name + ".json")
		if err != nil {
			return nil, err
		}
		b.banks[i], err = filters.Read(file, k.name)
		if file.Close(); err != nil {
			return nil, err
		}
	}
	return b.prepare(), nil
}

func (b *Banks) prepare() *Banks {
	content := fmt.Append(nil, revision)
	for i, bank := range b.banks {
		b.wide[i], content = bank.Wide(), append(content, bank.ID()...)
	}
	hash := sha256.Sum256(content)
	b.id = fmt.Sprintf("context@%x", hash[:3])
	return b
}

// ID returns "context@" and a short hash of what decides the numbers.
func (b *Banks) ID() string { return b.id }

// Reduce writes the Len numbers of a context to dst.
func (b *Banks) Reduce(dst []float32, h *Histograms) {
	for i, bank := range b.wide {
		bank.Apply(dst[i*outputs:][:outputs], h[i])
	}
	vec.Clamp(dst, dst, -127.0/Unit, 127.0/Unit)
	for i, v := range dst {
		dst[i] = float32(int(float32(Unit*v)+128.5) - 128)
	}
}

// Mirror returns -1 for each number of a context that changes sign in the picture's mirror
// image, and 1 for each that stays. There are no others, as the banks were learned on both.
func (b *Banks) Mirror() (signs []float32) {
	for i, bank := range b.banks {
		weights := bank.Weights()
		for j := range outputs {
			filter := make([]float32, bank.Inputs())
			for input := range filter {
				filter[input] = float32(weights.At(input, j))
			}
			signs = append(signs, float32(math.Copysign(1, float64(vec.Dot(filter, kinds[i].mirrored(filter))))))
		}
	}
	return signs
}

// LearnBanks finds the principal components of histograms and of their mirror images.
func LearnBanks(ctx context.Context, all []Histograms) (*Banks, error) {
	b := new(Banks)
	for i, k := range kinds {
		samples, err := filters.NewSamples(k.len(), 1, 0)
		for _, h := range all {
			if err == nil {
				err = samples.Add(append(k.mirrored(h[i]), h[i]...))
			}
		}
		if err == nil {
			b.banks[i], err = filters.Fit(ctx, samples, filters.FitOptions{Method: filters.PCA, Components: outputs})
		}
		if err == nil {
			b.banks[i], err = shortened(k.name, b.banks[i])
		}
		if err != nil {
			return nil, fmt.Errorf("%s: %w", k.name, err)
		}
	}
	return b.prepare(), nil
}

// shortened keeps five decimals, which is more than whole numbers need, and halves the file.
func shortened(name string, bank *filters.Bank) (*filters.Bank, error) {
	mean, weights := bank.Mean(), bank.Weights()
	for _, values := range [][]float64{mean, weights.RawMatrix().Data} {
		for i, v := range values {
			values[i] = math.Round(v*1e5) / 1e5
		}
	}
	return filters.New(name, mean, weights, bank.Origin())
}

// Save writes a bank file for each kind into a folder, such as this package's banks/.
func (b *Banks) Save(folder string) error {
	for _, bank := range b.banks {
		var file bytes.Buffer
		if err := cmp.Or(bank.Write(&file), os.WriteFile(filepath.Join(folder, bank.Name()+".json"), file.Bytes(), 0o666)); err != nil {
			return err
		}
	}
	return nil
}
