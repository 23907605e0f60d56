// Command ingest turns clips and cameras into motion features.
package main

import (
	"github.com/kinesix/kinesix/internal/app/cli"
	"github.com/kinesix/kinesix/internal/bus/broker/embedded"
	_ "github.com/kinesix/kinesix/video/codechook" // so that OpenCV's codecs get the threads that we ask for
)

type commands struct {
	Run           runCommand           `cmd:"" default:"withargs" help:"Analyse clips or cameras. The word run may be left out."`
	Serve         serveCommand         `cmd:"" help:"Run cameras around the clock, with a live page and metrics."`
	CameraProcess cameraProcessCommand `cmd:"" hidden:""`

	queueCommands `embed:""`

	EmbeddedBroker embedded.Command `cmd:"" hidden:""`
}

func main() {
	cli.Main("ingest", "Measure the motion in clips and cameras.", &commands{})
}
