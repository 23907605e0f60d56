package main

import (
	"cmp"

	"github.com/kinesix/kinesix/configs"
	"github.com/kinesix/kinesix/filters/texture"
	"github.com/kinesix/kinesix/internal/app/cli"
	"github.com/kinesix/kinesix/pipeline"
)

// analysisFlags decide what is computed.
type analysisFlags struct {
	Config   string   `placeholder:"NAME|FILE" default:"default" help:"A preset (default, paper) or a YAML file. Flags override it."`
	Bank     string   `placeholder:"NAME|FILE" help:"What makes the six features: orthonormal (the default), laguerre, ica, mean, or a bank file."`
	Samples  *int     `placeholder:"N" help:"Points to sample in each frame, up to 1000. The default is 10."`
	Seed     *uint64  `placeholder:"N" help:"Decides which points are drawn. The default is fixed."`
	FPS      *float64 `placeholder:"N" help:"The true frames a second of the input, in place of what it states. Pictures and stacks default to 30."`
	MaxFPS   *float64 `placeholder:"N" help:"Report at most this many frames a second. Motion is still measured between neighbouring frames."`
	Channels bool     `help:"Add to each sample the 24 motion channels that its features are made from."`
	Colour   bool     `aliases:"color" help:"Add its contrast in brightness, red-green and blue-yellow, at six scales."`
	Context  bool     `help:"Add what happened around it in the last half second, for reduce train."`

	Texture     bool   `help:"Add 16 numbers that describe the pattern around it, such as stripes or a weave."`
	TextureBank string `placeholder:"FILE" help:"Like --texture, with the filters of this .npy file."`

	shapeFlags
}

func (f analysisFlags) options() (pipeline.Options, error) {
	config, err := configs.Load(f.Config)
	if err != nil {
		return pipeline.Options{}, cli.Usage(err)
	}
	if err := f.addShapes(&config.Analysis); err != nil {
		return pipeline.Options{}, cli.Usage(err)
	}
	config.Bank = cmp.Or(f.Bank, config.Bank)
	config.Samples = *cmp.Or(f.Samples, &config.Samples)
	config.Seed = *cmp.Or(f.Seed, &config.Seed)
	options := pipeline.Options{Config: config, Channels: f.Channels, Colour: f.Colour, Context: f.Context}
	if f.FPS != nil {
		if err := pipeline.CheckFPS(*f.FPS); err != nil {
			return options, cli.Usagef("--%w", err)
		}
		options.FPS = *f.FPS
	}
	if f.MaxFPS != nil {
		if err := pipeline.CheckMaxFPS(*f.MaxFPS); err != nil {
			return options, cli.Usage(err)
		}
		options.MaxFPS = *f.MaxFPS
	}
	if f.TextureBank != "" {
		options.Texture, err = texture.Load(f.TextureBank)
	} else if f.Texture {
		options.Texture = texture.Shipped()
	}
	return options, cli.Usage(cmp.Or(err, config.Validate()))
}
