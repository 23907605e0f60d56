// Command ingest turns clips and cameras into motion features.
package main

import (
	"github.com/kinesix/kinesix/cmd/ingest/internal/camera"
	"github.com/kinesix/kinesix/internal/app/cli"
	"github.com/kinesix/kinesix/internal/bus/broker/embedded"
)

type commands struct {
	Run     runCommand     `cmd:"" default:"withargs" help:"Analyse clips or cameras. The word run may be left out."`
	Cameras cameraCommands `embed:""`

	queueCommands `embed:""`
}

func main() {
	embedded.Main()
	camera.Main()
	cli.Main("ingest", "Video in, motion features out.", &commands{})
}
