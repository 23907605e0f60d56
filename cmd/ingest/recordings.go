package main

import (
	"os"
	"path/filepath"
	"strings"

	"github.com/kinesix/kinesix/cmd/ingest/internal/batch"
	"github.com/kinesix/kinesix/internal/app/cli"
	"github.com/kinesix/kinesix/internal/app/results"
	"github.com/kinesix/kinesix/internal/file/atomicfile"
)

// recordingFlags ask for pictures of the analysis.
type recordingFlags struct {
	Preview string `placeholder:"FILE.mp4|DIR/" help:"Write the clip with its saliency map and an arrow at each sample."`
	Maps    string `placeholder:"DIR/" help:"Write dense saliency, channel and feature maps as .npy (2.4 MB a frame at 4:3)."`
	Figure  *int   `placeholder:"FRAME" help:"With --maps, draw figures 1 and 5 of the motion paper for this frame."`
}

func (f recordingFlags) any() bool { return f.Preview != "" || f.Maps != "" }

// recordings checks the flags against the number of clips, and makes the folders.
func (f recordingFlags) recordings(clips int, inputs []string) (batch.Recordings, error) {
	r := batch.Recordings{Maps: f.Maps, Figure: f.Figure, Inputs: inputs}
	folders := []string{f.Maps}
	switch {
	case f.Figure != nil && f.Maps == "":
		return r, cli.Usagef("--figure needs --maps DIR/, where the figures go")
	case f.Preview == "":
	case results.IsFolder(f.Preview):
		r.Preview = func(source string) string { return filepath.Join(f.Preview, source+".preview.mp4") }
		folders = append(folders, f.Preview)
	case !strings.EqualFold(filepath.Ext(f.Preview), ".mp4"):
		return r, cli.Usagef("--preview %s: give a name that ends in .mp4, or a folder that ends in /", f.Preview)
	case clips > 1:
		return r, cli.Usagef("--preview %s holds one clip; for %d, give a folder that ends in /", f.Preview, clips)
	default:
		// A bad path is refused now, before anything is published.
		if err := atomicfile.Check(f.Preview, inputs...); err != nil {
			return r, err
		}
		r.Preview = func(string) string { return f.Preview }
	}
	for _, folder := range folders {
		if folder == "" {
			continue
		}
		if err := os.MkdirAll(folder, 0o777); err != nil {
			return r, err
		}
	}
	return r, nil
}
