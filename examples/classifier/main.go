// Classifier learns to name the motion in a window of frames, and then labels the
// feed. It uses only Kinesix's public API, and needs no OpenCV.
//
//	ingest clips/                  # clips/waving/1.mp4, clips/walking/2.mp4, ...
//	classifier train model.json    # learns from the clips that are on the broker
//	classifier run model.json      # labels whatever arrives from now on
package main

import (
	"context"
	"log"
	"os"
	"os/signal"
	"syscall"

	"github.com/alecthomas/kong"

	"github.com/kinesix/kinesix/feed"
)

type commands struct {
	NATS  string       `placeholder:"URL" help:"Default: NATS_URL, or else the embedded broker."`
	Train trainCommand `cmd:"" help:"Learn from the clips that are stored on the broker."`
	Run   runCommand   `cmd:"" help:"Publish a label for each window, on kinesix.labels.<source>."`
}

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()

	log.SetFlags(0)
	var flags commands
	command := kong.Parse(&flags, kong.BindTo(ctx, (*context.Context)(nil)))
	nc, err := feed.Connect(ctx, flags.NATS)
	command.FatalIfErrorf(err)
	defer nc.Close()
	command.FatalIfErrorf(command.Run(nc))
}

// eachWindow calls use with the summary of each window of the subscription, and
// the path of its clip if the start message was seen.
func eachWindow(ctx context.Context, subscriber *feed.Subscriber, windows feed.Windows, use func(w feed.Window, path string, summary []float64) error) error {
	paths := map[feed.Track]string{}
	return subscriber.Each(ctx, func(m *feed.Message) error {
		switch m.Type {
		case feed.TypeStart:
			paths[m.Track()] = m.Path
		case feed.TypeEnd:
			delete(paths, m.Track())
		}
		window := windows.Add(m)
		if window == nil {
			return nil
		}
		summary, err := window.Summary()
		if err != nil {
			log.Printf("%s: no label up to frame %d: %v", m.Source, m.Frame, err)
			return nil
		}
		return use(window, paths[m.Track()], summary)
	})
}
