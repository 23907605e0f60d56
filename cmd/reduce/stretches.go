package main

import (
	"context"
	"fmt"
	"os"

	"github.com/kinesix/kinesix/feed"
	"github.com/kinesix/kinesix/internal/app/table"
	"github.com/kinesix/kinesix/recognition"
)

// eachStretch passes on every stretch of the input, including those without samples.
func (in *inputs) eachStretch(ctx context.Context, embedder *recognition.Embedder, handle func(*recognition.Stretch) error) error {
	if err := in.each(ctx, func(m *feed.Message) error {
		stretch, err := embedder.Add(m)
		if stretch == nil {
			return err
		}
		return handle(stretch)
	}); err != nil {
		return err
	}
	for _, stretch := range embedder.Flush() {
		if err := handle(stretch); err != nil {
			return err
		}
	}
	return nil
}

// stretchColumns put the result's own columns after those that name the stretch.
func stretchColumns(s *recognition.Stretch, result ...table.Column) []table.Column {
	return append(append([]table.Column{{Name: "source", Value: &s.Source}, {Name: "path", Value: &s.Path}}, result...),
		table.Column{Name: "start", Value: &s.Start}, table.Column{Name: "end", Value: &s.End},
		table.Column{Name: "run", Value: &s.Run}, table.Column{Name: "wall", Value: &s.Wall})
}

func noticeNoSamples(s *recognition.Stretch, result string) {
	fmt.Fprintf(os.Stderr, "reduce: %s has no samples from %g to %g s, and so no %s\n", s.Name(), s.Start, s.End, result)
}
