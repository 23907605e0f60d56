package saliency

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"slices"

	"github.com/kinesix/kinesix/shape"
)

// modelVersion rises whenever a change to the code changes channel values, which
// makes the banks learned before it unfit.
const modelVersion = 1

// Revision rises whenever a change to the code changes any result, so that results from
// before it are not taken for current ones. It is no part of the model's id.
const Revision = 2

// The motion models.
const (
	ModelDefault = "default" // velocity at each scale
	ModelPaper   = "paper"   // the iLab Reichardt detectors
)

// Limits on a Config.
const (
	MinGrid  = 32
	MaxGrid  = 1080
	MaxMasks = 256
)

// Config holds the settings of the analysis. The presets of package configs
// explain each one.
type Config struct {
	Grid   int          `yaml:"grid"`
	Motion MotionConfig `yaml:"motion"`
	Map    MapConfig    `yaml:"saliency"`
	Masks  []Mask       `yaml:"masks"`

	Regions []Region    `yaml:"regions"`
	Cells   shape.Cells `yaml:"cells,omitempty"`
}

// MotionConfig holds the settings of the 24 channels.
type MotionConfig struct {
	Model         string  `yaml:"model"`
	ContrastFloor float32 `yaml:"contrast_floor"`
	ChangeDamping float32 `yaml:"change_damping"`
}

// MapConfig holds the settings of the saliency map.
type MapConfig struct {
	Weights   Weights `yaml:"weights"`
	Centres   []int   `yaml:"centres"`
	Surrounds []int   `yaml:"surrounds"`
	Sharpness int     `yaml:"sharpness"`
}

// Weights are the features' shares of the saliency map. Only their ratios matter.
type Weights struct {
	Intensity   float32 `yaml:"intensity"`
	Colour      float32 `yaml:"colour"`
	Orientation float32 `yaml:"orientation"`
	Flicker     float32 `yaml:"flicker"`
	Motion      float32 `yaml:"motion"`
}

func (w Weights) sum() float32 { return w.Intensity + w.Colour + w.Orientation + w.Flicker + w.Motion }

// ModelID names the motion model, as in "default@91be07". The hash covers the
// settings that change what a channel means, and no others.
func (c Config) ModelID() string {
	text := fmt.Sprintf("%d %s %d", modelVersion, c.Motion.Model, c.Grid)
	if c.Motion.Model == ModelDefault {
		text += fmt.Sprintf(" %g %g", c.Motion.ContrastFloor, c.Motion.ChangeDamping)
	}
	hash := sha256.Sum256([]byte(text))
	return fmt.Sprintf("%s@%x", c.Motion.Model, hash[:3])
}

// SettingError is a setting with a value that cannot be used.
type SettingError struct {
	Key     string // as YAML spells it, such as "motion.model"
	Problem string
	Entry   int // of a list, from 1, if one entry is at fault
}

// Path is the key, and then any entry's index from 0, as in "regions.2".
func (e *SettingError) Path() string {
	if e.Entry == 0 {
		return e.Key
	}
	return fmt.Sprintf("%s.%d", e.Key, e.Entry-1)
}

func (e *SettingError) Error() string { return e.Key + " " + e.Problem }

// CheckRange returns a *SettingError unless low <= value <= high.
func CheckRange[T int | float32 | float64](key string, value, low, high T) error {
	if value >= low && value <= high {
		return nil
	}
	return &SettingError{Key: key, Problem: fmt.Sprintf("is %v; it must be from %v to %v", value, low, high)}
}

// Validate returns a *SettingError for the first setting that is out of range.
func (c Config) Validate() error {
	const heaviest = 1e6
	w := c.Map.Weights
	checks := []error{
		CheckRange("grid", c.Grid, MinGrid, MaxGrid),
		check("motion.model", c.Motion.Model == ModelDefault || c.Motion.Model == ModelPaper,
			fmt.Sprintf("is %q; it must be %s or %s", c.Motion.Model, ModelDefault, ModelPaper)),
		CheckRange("motion.contrast_floor", c.Motion.ContrastFloor, 0.0005, 1),
		CheckRange("motion.change_damping", c.Motion.ChangeDamping, 0, 100),
		CheckRange("saliency.weights.intensity", w.Intensity, 0, heaviest),
		CheckRange("saliency.weights.colour", w.Colour, 0, heaviest),
		CheckRange("saliency.weights.orientation", w.Orientation, 0, heaviest),
		CheckRange("saliency.weights.flicker", w.Flicker, 0, heaviest),
		CheckRange("saliency.weights.motion", w.Motion, 0, heaviest),
		check("saliency.weights", w.sum() > 0, "are all 0"),
		checkLevels("saliency.centres", c.Map.Centres, 0, contrastLevel),
		checkLevels("saliency.surrounds", c.Map.Surrounds, 1, levels-1-contrastLevel),
		CheckRange("saliency.sharpness", c.Map.Sharpness, 1, 8),
		c.validateShapes(),
	}
	return cmp.Or(checks...)
}

func check(key string, ok bool, problem string) error {
	if ok {
		return nil
	}
	return &SettingError{Key: key, Problem: problem}
}

func checkLevels(key string, list []int, low, high int) error {
	distinct := slices.Compact(slices.Sorted(slices.Values(list)))
	ok := len(list) > 0 && len(distinct) == len(list) && distinct[0] >= low && distinct[len(list)-1] <= high
	return check(key, ok, fmt.Sprintf("is %v; it must list different numbers from %d to %d", list, low, high))
}
