// Command gabor learns texture filters from pictures, fits Gabor and double-Gabor
// functions to them, and shows the result.
package main

import (
	"errors"

	"github.com/kinesix/kinesix/internal/app/cli"
	_ "github.com/kinesix/kinesix/video/codechook" // so that OpenCV's codecs get the threads that we ask for
)

var errInterrupted = errors.New("interrupted")

type commands struct {
	Learn  learnCommand  `cmd:"" help:"Learn filters from pictures by infomax ICA."`
	Fit    fitCommand    `cmd:"" help:"Fit Gabor and double-Gabor functions to filters, and class them."`
	Pick   pickCommand   `cmd:"" help:"Choose a small texture bank for ingest from learned filters."`
	Report reportCommand `cmd:"" help:"Draw the paper's figures from filters, as one HTML page."`
	Energy energyCommand `cmd:"" help:"Draw the squared convolution of a picture with filters."`
}

func main() {
	cli.Main("gabor", "Learn filters for stripes (Gabors) and weaves (double-Gabors) from pictures, for ingest --texture-bank.", &commands{})
}
