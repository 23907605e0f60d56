// Classifier learns to name the action in a window of frames, and then labels the
// feed. It shows how to build on package recognition, and needs no OpenCV.
//
//	ingest clips/                  # clips/waving/1.mp4, clips/walking/2.mp4, ...
//	classifier train model.json    # learns from the clips that are on the broker
//	classifier run model.json      # labels whatever arrives from now on
package main

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"log"
	"os"
	"os/signal"
	"path/filepath"
	"regexp"
	"syscall"

	"github.com/alecthomas/kong"
	"github.com/nats-io/nats.go"

	"github.com/kinesix/kinesix/feed"
	"github.com/kinesix/kinesix/recognition"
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

type trainCommand struct {
	Model  string        `arg:"" help:"The .json file to write."`
	Label  regexp.Regexp `default:"([^/]+)/[^/]+$" help:"A pattern whose first group finds the label in a clip's path; other clips are left out. Default: the clip's folder."`
	Bank   string        `default:"orthonormal" help:"The bank whose features to use."`
	Window uint          `default:"30" help:"Frames in a window, at 30 frames a second."`
}

func (c *trainCommand) Run(ctx context.Context, nc *nats.Conn) error {
	if c.Label.NumSubexp() == 0 || c.Window == 0 || filepath.Ext(c.Model) != ".json" {
		return errors.New("--label needs a (group), --window must be at least 1, and the model's name must end in .json")
	}
	trainer := recognition.Trainer{
		Window: float64(c.Window) / 30,
		Notice: func(text string) { log.Print(text) },
		Annotate: func(first *feed.Message) []recognition.Annotation {
			if match := c.Label.FindStringSubmatch(filepath.ToSlash(first.Path)); match != nil && !first.Live {
				return []recognition.Annotation{{Label: match[1]}}
			}
			return nil
		},
	}
	subscriber, err := feed.Subscribe(ctx, nc, feed.Subscription{Replay: true, StopAtEnd: true, Bank: c.Bank})
	if err != nil {
		return err
	}
	if err := cmp.Or(subscriber.Each(ctx, trainer.Add), ctx.Err()); err != nil {
		return err
	}
	model, evaluation, err := trainer.Train(ctx)
	if err != nil {
		return err
	}
	log.Printf("Learned %v, and was right about %.0f%% of %d held-out clips.", model.Labels, 100*evaluation.Accuracy(), len(evaluation.Trials))
	var file bytes.Buffer
	if err := model.Write(&file); err != nil {
		return err
	}
	return os.WriteFile(c.Model, file.Bytes(), 0o666)
}

type runCommand struct {
	Model   string     `arg:"" help:"What train wrote."`
	Replay  bool       `help:"Label what is stored, and stop."`
	Durable string     `placeholder:"NAME" help:"Resume where the last run of this name stopped."`
	Shard   feed.Shard `placeholder:"I/N" help:"Label only share I of N of the sources."`
}

func (c *runCommand) Run(ctx context.Context, nc *nats.Conn) error {
	from := feed.Subscription{Replay: c.Replay, StopAtEnd: c.Replay, Durable: c.Durable, Shard: c.Shard}
	if old, ok := loadVersion1(c.Model); ok {
		return old.follow(ctx, nc, from)
	}
	model, err := recognition.LoadModel(c.Model)
	if err != nil {
		return err
	}
	from.Bank = model.Features.Bank
	lines := json.NewEncoder(os.Stdout)
	return model.Follow(ctx, nc, recognition.FollowOptions{
		From:   from,
		Window: model.Window,
		Ready:  func() { log.Printf("Labelling windows of %g s as one of %v.", model.Window, model.Labels) },
		Answered: func(answer recognition.Answer) error {
			if answer.Vector == nil {
				return nil
			}
			return lines.Encode(answer)
		},
	})
}
