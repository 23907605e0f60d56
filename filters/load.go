package filters

import (
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/kinesix/kinesix/internal/file/contentid"
)

// ErrOtherModel is wrapped by the refusal of a bank learned on another motion model.
var ErrOtherModel = errors.New("the channels come from another motion model")

// learned holds the shipped ICA bank of each preset, as <preset>.json.
//
//go:embed learned
var learned embed.FS

// Load returns a bank for the 24 channels of a motion model, whose id is such as
// "default@91be07". The names are orthonormal, laguerre, mean and ica, which is the
// bank shipped for that model; anything else is the path of a bank file. An empty
// model is unknown: it suits any bank, and picks the ica bank of the default preset.
func Load(nameOrFile, model string) (*Bank, error) {
	bank, err := Find(nameOrFile, model)
	if err == nil && bank.Inputs() != Channels {
		return nil, fmt.Errorf("bank %s takes %d inputs, not the %d motion channels", nameOrFile, bank.Inputs(), Channels)
	}
	return bank, err
}

// Find is Load for a bank with any number of inputs.
func Find(nameOrFile, model string) (*Bank, error) {
	switch strings.ToLower(nameOrFile) {
	case "orthonormal":
		return Orthonormal(), nil
	case "laguerre":
		return Laguerre(), nil
	case "mean":
		return Mean(), nil
	case "ica":
		return shipped(model)
	}
	file, err := os.Open(nameOrFile)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("bank %q is not orthonormal, laguerre, ica, mean or an existing file", nameOrFile)
	} else if err != nil {
		return nil, err
	}
	defer file.Close()
	bank, err := Read(file, strings.TrimSuffix(filepath.Base(nameOrFile), filepath.Ext(nameOrFile)))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", nameOrFile, err)
	}
	if err := bank.Suits(model); err != nil {
		return nil, err
	}
	return bank, nil
}

// Suits returns an error wrapping ErrOtherModel if the bank was learned on
// another motion model than the one with this id.
func (b *Bank) Suits(model string) error {
	if SameModel(b.origin.Model, model) {
		return nil
	}
	return fmt.Errorf("bank %s was learned on %s, but %w, %s: use the config it was learned with, or learn a new bank with reduce fit",
		b.name, b.origin.Model, ErrOtherModel, model)
}

// SameModel reports whether two ids can be of one motion model: their hashes are
// equal, whatever the configs were called, or one is empty.
func SameModel(a, b string) bool { return a == "" || b == "" || contentid.Same(a, b) }

// Made reports whether this bank can have made features that are marked with id: the
// hashes are equal, whatever the banks were called, or id is empty.
func (b *Bank) Made(id string) bool { return id == "" || contentid.Same(b.id, id) }

func shipped(model string) (*Bank, error) {
	paths, err := fs.Glob(learned, "learned/*.json") // sorted, so default comes first
	if err != nil {
		return nil, err
	}
	var models []string
	for _, path := range paths {
		file, err := learned.Open(path)
		if err != nil {
			return nil, err
		}
		bank, err := Read(file, "ica")
		if err != nil || bank.Suits(model) == nil {
			return bank, err
		}
		models = append(models, bank.origin.Model)
	}
	return nil, fmt.Errorf("the ica banks were learned on %s, but %w, %s: learn a bank for it with reduce fit",
		strings.Join(models, " and "), ErrOtherModel, model)
}
