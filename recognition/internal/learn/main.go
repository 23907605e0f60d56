// Learn makes the context banks and the vocabulary that ship with Kinesix. Run it from the
// root of the repository, on varied footage that no accuracy is reported on:
//
//	go run -tags gocv_specific_modules,gocv_videoio ./recognition/internal/learn CLIP...
//
// Models that were trained with the old ones have to be trained again.
package main

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"log"
	"os"
	"slices"
	"time"

	"github.com/kinesix/kinesix/configs"
	"github.com/kinesix/kinesix/feed"
	"github.com/kinesix/kinesix/motioncontext"
	"github.com/kinesix/kinesix/pipeline"
	"github.com/kinesix/kinesix/recognition"
	"github.com/kinesix/kinesix/saliency"
	"github.com/kinesix/kinesix/video"
)

// longest keeps a long clip from outweighing the others.
const longest = 14 * time.Second

func main() {
	if err := learn(context.Background(), os.Args[1:]); err != nil {
		log.Fatal(err)
	}
}

// footage has the frames with samples, cut into windows, and the histograms of each sample in turn.
type footage struct {
	windows    [][]*feed.Message
	histograms []motioncontext.Histograms
}

func learn(ctx context.Context, paths []string) error {
	var f footage
	for _, path := range paths {
		if err := f.add(ctx, path); err != nil {
			return fmt.Errorf("%s: %w", path, err)
		}
	}
	banks, err := motioncontext.LearnBanks(ctx, f.histograms)
	if err != nil {
		return err
	}
	samples := 0
	for _, m := range slices.Concat(f.windows...) {
		m.ContextBank = banks.ID()
		for i := range m.Samples {
			m.Samples[i].Context = make(feed.Context, motioncontext.Len)
			banks.Reduce(m.Samples[i].Context, &f.histograms[samples])
			samples++
		}
	}
	var vocabulary bytes.Buffer
	if err := recognition.LearnVocabulary(&vocabulary, f.windows, banks.Mirror()); err != nil {
		return err
	}
	log.Printf("Learned %s from %d samples in %d clips.", banks.ID(), samples, len(paths))
	return cmp.Or(banks.Save("motioncontext/banks"), os.WriteFile("recognition/vocabulary.json", vocabulary.Bytes(), 0o666))
}

func (f *footage) add(ctx context.Context, path string) error {
	p, err := pipeline.New(pipeline.Options{Config: configs.Default(), Duration: longest})
	if err != nil {
		return err
	}
	var history motioncontext.History
	began := -recognition.DefaultWindow
	watch := func(v pipeline.View) error {
		if len(v.Message.Samples) == 0 {
			history.Reset()
			return nil
		}
		m, err := feed.Decode(v.Message.AppendJSON(nil)) // a copy that can be kept
		if err != nil {
			return err
		}
		change := saliency.Continuous
		if slices.Contains(m.Flags, feed.FlagRepeat) {
			change = saliency.Repeat
		}
		history.Add(v.Analyzer.Field(), change, m.Time)
		for _, s := range m.Samples {
			var h motioncontext.Histograms
			history.Around(&h, s.X/float32(m.Width), s.Y/float32(m.Height))
			f.histograms = append(f.histograms, h)
		}
		if m.Time-began >= recognition.DefaultWindow {
			f.windows, began = append(f.windows, nil), m.Time
		}
		f.windows[len(f.windows)-1] = append(f.windows[len(f.windows)-1], m)
		return nil
	}
	job := pipeline.Job{Source: "clip", Watch: watch, Open: func(ctx context.Context) (pipeline.Source, error) { return video.Open(ctx, path) }}
	if result := p.Run(ctx, job, pipeline.SinkFunc(func(context.Context, *feed.Message) error { return nil })); result.Status == feed.Failed {
		return result.Err
	}
	return nil
}
