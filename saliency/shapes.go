package saliency

import (
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/kinesix/kinesix/shape"
)

// Limits on a Config's regions.
const (
	MaxRegions    = 1024 // with the cells
	MaxRegionName = 100  // bytes
)

// Mask is a part of the picture to ignore, such as a clock overlay.
type Mask = shape.Shape

// Region is a named part of the picture, whose motion is reported on its own.
type Region struct {
	Name        string `yaml:"name" json:"name"`
	shape.Shape `yaml:",inline"`
}

// AllRegions returns the Regions, and then a region for each of the Cells.
func (c Config) AllRegions() []Region {
	all := slices.Clone(c.Regions)
	for name, cell := range c.Cells.All() {
		all = append(all, Region{name, cell})
	}
	return all
}

// LoadImages reads the image files that the masks and the regions name. A relative path
// starts from the folder. Any error is a *SettingError.
func (c Config) LoadImages(folder string) error {
	return c.eachShape(func(s *shape.Shape) error { return s.Image.Load(folder) })
}

// eachShape returns the first error from visit, with the shape's name before it.
func (c Config) eachShape(visit func(*shape.Shape) error) error {
	for i := range c.Masks {
		if err := visit(&c.Masks[i]); err != nil {
			return &SettingError{Key: "masks", Entry: i + 1, Problem: fmt.Sprintf("entry %d %v", i+1, err)}
		}
	}
	for i := range c.Regions {
		if err := visit(&c.Regions[i].Shape); err != nil {
			return c.regionError(i, err.Error())
		}
	}
	return nil
}

func (c Config) regionError(index int, problem string) error {
	return &SettingError{Key: "regions", Entry: index + 1, Problem: fmt.Sprintf("entry %.100q %s", c.Regions[index].Name, problem)}
}

func (c Config) validateShapes() error {
	columns, rows := c.Cells.Columns, c.Cells.Rows
	switch {
	case len(c.Masks) > MaxMasks:
		return check("masks", false, fmt.Sprintf("has more than %d entries", MaxMasks))
	case min(columns, rows) < 0 || max(columns, rows, columns*rows) > MaxRegions:
		return check("cells", false, fmt.Sprintf("is %dx%d; there may be %d cells", columns, rows, MaxRegions))
	case len(c.Regions)+columns*rows > 0 && c.Motion.Model == ModelPaper:
		return check("regions", false, "and cells need the default motion model, since the paper's measures no velocity")
	case len(c.Regions)+columns*rows > MaxRegions:
		return check("regions", false, fmt.Sprintf("has more than %d entries, with the cells", MaxRegions))
	}
	// Tables name their columns after the regions, and many programs ignore a column's case.
	taken := map[string]string{}
	for name := range c.Cells.All() {
		taken[name] = "has the name of one of the cells"
	}
	for i, region := range c.Regions {
		name := strings.ToLower(strings.TrimSpace(region.Name))
		switch {
		case name == "":
			return &SettingError{Key: "regions", Entry: i + 1, Problem: fmt.Sprintf("entry %d has no name", i+1)}
		case len(region.Name) > MaxRegionName || !utf8.ValidString(region.Name) || strings.ContainsFunc(region.Name, unicode.IsControl):
			return c.regionError(i, fmt.Sprintf("needs a name that is one line of text, of at most %d bytes", MaxRegionName))
		case taken[name] != "":
			return c.regionError(i, taken[name])
		}
		taken[name] = "is named twice; names must differ in more than case"
	}
	return c.eachShape(func(s *shape.Shape) error { return s.Validate() })
}
