package main

import (
	"os"
	"path/filepath"
	"strings"

	"github.com/kinesix/kinesix/cmd/ingest/internal/visual"
	"github.com/kinesix/kinesix/internal/app/cli"
	"github.com/kinesix/kinesix/internal/app/results"
	"github.com/kinesix/kinesix/internal/file/atomicfile"
)

// visualFlags ask to save what the analysis saw.
type visualFlags struct {
	Preview  string   `placeholder:"FILE.mp4|DIR/" help:"Write the clip with an arrow at each sample, a glow on what stands out, and the masks and regions."`
	Maps     string   `placeholder:"DIR/" help:"Write the saliency, channels and features of every place as .npy arrays, which take 4 GB a minute."`
	MapKinds []string `placeholder:"KIND" enum:"saliency,channels,features" default:"saliency,channels,features" help:"With --maps, write only some of saliency, channels and features."`
	Figure   *int     `placeholder:"FRAME" help:"With --maps, draw figures 1 and 5 of the motion paper for this frame."`
}

func (f visualFlags) any() bool { return f.Preview != "" || f.Maps != "" }

// options checks the flags against the number of clips, and makes the folders.
func (f visualFlags) options(clips int, inputs []string) (visual.Options, error) {
	options := visual.Options{Maps: f.Maps, MapKinds: f.MapKinds, Figure: f.Figure, Inputs: inputs}
	switch {
	case f.Figure != nil && f.Maps == "":
		return options, cli.Usagef("--figure needs --maps DIR/, where the figures go")
	case len(f.MapKinds) < 3 && f.Maps == "":
		return options, cli.Usagef("--map-kinds needs --maps DIR/, where the maps go")
	case f.Preview == "":
	case results.IsFolder(f.Preview):
		options.Preview = func(source string) string { return filepath.Join(f.Preview, source+".preview.mp4") }
		if err := os.MkdirAll(f.Preview, 0o777); err != nil {
			return options, err
		}
	case !strings.EqualFold(filepath.Ext(f.Preview), ".mp4"):
		return options, cli.Usagef("--preview %s: give a name that ends in .mp4, or a folder that ends in /", f.Preview)
	case clips > 1:
		return options, cli.Usagef("--preview %s holds one clip; for %d, give a folder that ends in /", f.Preview, clips)
	default:
		// A bad path is refused now, before anything is published.
		if err := atomicfile.Check(f.Preview, inputs...); err != nil {
			return options, err
		}
		options.Preview = func(string) string { return f.Preview }
	}
	if f.Maps == "" {
		return options, nil
	}
	return options, os.MkdirAll(f.Maps, 0o777)
}
