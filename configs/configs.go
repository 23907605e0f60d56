package configs

import (
	"cmp"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"strings"

	"github.com/kinesix/kinesix/internal/file/strictyaml"
	"github.com/kinesix/kinesix/saliency"
)

// MaxSamples is the most points that may be drawn from a frame.
const MaxSamples = 1000

//go:embed *.yaml
var presets embed.FS

// Config holds every setting that decides a source's numbers.
type Config struct {
	Samples  int             `yaml:"samples"`
	Seed     uint64          `yaml:"seed"`
	Bank     string          `yaml:"bank"`
	Analysis saliency.Config `yaml:",inline"`
}

// Validate returns a *saliency.SettingError for the first setting that is out of range.
func (c Config) Validate() error {
	return cmp.Or(saliency.CheckRange("samples", c.Samples, 1, MaxSamples), c.Analysis.Validate())
}

// Default returns the default preset.
func Default() Config { return overlay(Config{}, "default") }

// Paper returns the preset that reproduces the motion paper.
func Paper() Config { return overlay(Default(), "paper") }

func overlay(c Config, name string) Config {
	text, err := presets.ReadFile(name + ".yaml")
	if err == nil {
		_, err = strictyaml.Decode(text, &c)
	}
	if err != nil {
		panic(err) // the presets are part of the program
	}
	return c
}

func preset(name string) (Config, bool) {
	switch strings.ToLower(strings.TrimSpace(name)) {
	case "default":
		return Default(), true
	case "paper":
		return Paper(), true
	}
	return Config{}, false
}

// Load returns the named preset, or else reads the file of that name. A bank file
// or an image that a config names is looked for beside the config.
func Load(nameOrFile string) (Config, error) {
	if c, ok := preset(nameOrFile); ok {
		return c, nil
	}
	text, err := strictyaml.ReadFile(nameOrFile)
	if errors.Is(err, fs.ErrNotExist) {
		return Config{}, fmt.Errorf("config %q is neither a preset (default, paper) nor a file", nameOrFile)
	}
	if err != nil {
		return Config{}, err
	}
	c, err := parse(text, func(c saliency.Config) error { return c.LoadImages(filepath.Dir(nameOrFile)) })
	if err != nil {
		return Config{}, fmt.Errorf("%s: %w", nameOrFile, err)
	}
	if filepath.Ext(c.Bank) != "" && !filepath.IsAbs(c.Bank) {
		c.Bank = filepath.Join(filepath.Dir(nameOrFile), c.Bank)
	}
	return c, nil
}

// Parse reads the text of a config file. It opens no file, so an image must be given
// by its pixels.
func Parse(text []byte) (Config, error) {
	return parse(text, func(saliency.Config) error { return nil })
}

func parse(text []byte, loadImages func(saliency.Config) error) (Config, error) {
	var file struct {
		Preset string `yaml:"preset"`
		Config `yaml:",inline"`
	}
	// The first pass only finds out which preset the second starts from.
	document, err := strictyaml.Decode(text, &file)
	if err != nil {
		return Config{}, err
	}
	var ok bool
	if file.Config, ok = preset(cmp.Or(file.Preset, "default")); !ok {
		return Config{}, document.At("preset", fmt.Errorf("preset is %q; it must be default or paper", file.Preset))
	}
	if _, err := strictyaml.Decode(text, &file); err != nil {
		return Config{}, err
	}
	file.Analysis.Motion.Model = strings.ToLower(strings.TrimSpace(file.Analysis.Motion.Model))
	if setting, bad := errors.AsType[*saliency.SettingError](cmp.Or(loadImages(file.Analysis), file.Validate())); bad {
		return Config{}, document.At(setting.Path(), setting)
	}
	return file.Config, nil
}
