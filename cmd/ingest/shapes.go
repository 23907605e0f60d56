package main

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/kinesix/kinesix/saliency"
	"github.com/kinesix/kinesix/shape"
)

// shapeFlags pick out parts of the picture.
type shapeFlags struct {
	Region []string    `placeholder:"NAME=X,Y,WIDTH,HEIGHT" sep:"none" help:"Also report the motion in this part, given in shares of the picture, as in left=0,0,0.5,1. A polygon's corners (X,Y,X,Y,X,Y...) or a black and white image will do too. Repeatable."`
	Cells  shape.Cells `placeholder:"4x3" help:"Also report the motion in each cell of a grid with so many columns and rows."`
	Mask   []string    `placeholder:"X,Y,WIDTH,HEIGHT" sep:"none" help:"Ignore this part of the picture. It takes the same shapes as --region. Repeatable."`
}

// addShapes adds the regions and the masks to the config's own.
func (f shapeFlags) addShapes(config *saliency.Config) error {
	for _, text := range f.Region {
		name, outline, named := strings.Cut(text, "=")
		if !named {
			return fmt.Errorf("--region %q needs a name and a shape, as in left=0,0,0.5,1", text)
		}
		region := saliency.Region{Name: strings.TrimSpace(name)}
		var err error
		if region.Shape, err = shape.Parse(outline); err != nil {
			return fmt.Errorf("--region %q %w", region.Name, err)
		}
		config.Regions = append(config.Regions, region)
	}
	for _, text := range f.Mask {
		mask, err := shape.Parse(text)
		if err != nil {
			return fmt.Errorf("--mask %q %w", text, err)
		}
		config.Masks = append(config.Masks, mask)
	}
	config.Cells = cmp.Or(f.Cells, config.Cells)
	return nil
}
