// Reduce learns, applies and serves the banks that reduce 24 motion channels to
// six features, reads the feed from NATS, and recognises actions.
package main

import (
	"github.com/kinesix/kinesix/internal/app/cli"
	"github.com/kinesix/kinesix/internal/bus/broker/embedded"
)

type commands struct {
	Tail   tailCommand   `cmd:"" help:"Replay and follow features from NATS."`
	Events eventsCommand `cmd:"" help:"List when something moved, in the whole picture and in each region."`
	List   listCommand   `cmd:"" help:"List what is stored on NATS."`
	Remove removeCommand `cmd:"" help:"Remove stored sources from NATS."`
	Broker brokerCommand `cmd:"" help:"Keep the embedded broker running, and print its URL."`
	Serve  serveCommand  `cmd:"" help:"Republish messages that carry the 24 channels, reduced by another bank."`

	Train    trainCommand    `cmd:"" help:"Learn to recognise actions from labelled clips."`
	Classify classifyCommand `cmd:"" help:"Label clips or cameras with a model from reduce train."`
	Embed    embedCommand    `cmd:"" help:"Give a vector for each clip or window, for your own classifier or search."`

	bankCommands `embed:""`

	EmbeddedBroker embedded.Command `cmd:"" hidden:""`
}

func main() {
	cli.Main("reduce", "Read Kinesix's features from NATS, recognise actions in them, and learn, apply and inspect the banks that make them.", &commands{})
}
