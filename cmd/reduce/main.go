// Command reduce works with what ingest has measured. It saves tables, lists events,
// recognises actions, and learns the banks that reduce 24 motion channels to six features.
package main

import (
	"github.com/kinesix/kinesix/internal/app/cli"
	"github.com/kinesix/kinesix/internal/bus/broker/embedded"
)

type commands struct {
	Tail   tailCommand   `cmd:"" group:"Results" help:"Print or save what is on the broker, and follow what arrives."`
	Apply  applyCommand  `cmd:"" group:"Results" help:"Convert saved results to another format, a time series or another bank."`
	Events eventsCommand `cmd:"" group:"Results" help:"List when something moved, in the whole picture and in each region."`

	Train    trainCommand    `cmd:"" group:"Recognition" help:"Learn to recognise actions from labelled clips."`
	Classify classifyCommand `cmd:"" group:"Recognition" help:"Label clips or cameras with a model from reduce train."`
	Embed    embedCommand    `cmd:"" group:"Recognition" help:"Give a vector for each clip or window, for your own classifier or search."`

	List   listCommand   `cmd:"" group:"The broker" help:"List the clips and cameras that are stored."`
	Remove removeCommand `cmd:"" group:"The broker" help:"Remove stored clips or cameras."`
	Broker brokerCommand `cmd:"" group:"The broker" help:"Keep the embedded broker running, and print its URL."`

	Fit     fitCommand     `cmd:"" group:"Banks" help:"Learn a bank, which mixes 24 motion channels into six features, from your footage."`
	Report  reportCommand  `cmd:"" group:"Banks" help:"Draw banks and compare them on your footage, as one HTML page."`
	Serve   serveCommand   `cmd:"" group:"Banks" help:"Apply another bank to the channels on the broker, and publish the result."`
	Derive  deriveCommand  `cmd:"" group:"Banks" help:"Build a bank without footage, or make one orthonormal."`
	Recover recoverCommand `cmd:"" group:"Banks" help:"Work back from features to channels."`

	EmbeddedBroker embedded.Command `cmd:"" hidden:""`
}

func main() {
	cli.Main("reduce", "Work with what ingest has measured, from its files or from the broker.", &commands{})
}
