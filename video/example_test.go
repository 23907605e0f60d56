package video_test

import (
	"context"
	"errors"
	"fmt"
	"image"
	"io"
	"log"
	"os"
	"path/filepath"

	"github.com/kinesix/kinesix/picture"
	"github.com/kinesix/kinesix/video"
)

func Example() {
	check := func(err error) {
		if err != nil {
			log.Fatal(err)
		}
	}
	folder, err := os.MkdirTemp("", "example")
	check(err)
	defer os.RemoveAll(folder)
	path := filepath.Join(folder, "clip.mp4")

	writer, err := video.Create(path, 64, 48, 10)
	check(err)
	for range 3 {
		check(writer.Write(image.NewRGBA(image.Rect(0, 0, 64, 48))))
	}
	check(writer.Close())

	ctx := context.Background()
	reader, err := video.Open(ctx, path)
	check(err)
	defer reader.Close()
	var frame picture.Frame
	for {
		err := reader.Read(ctx, &frame)
		if errors.Is(err, io.EOF) {
			break
		}
		check(err)
		fmt.Printf("%dx%d at %.1f s\n", frame.Width, frame.Height, frame.Time)
	}
	// Output:
	// 64x48 at 0.0 s
	// 64x48 at 0.1 s
	// 64x48 at 0.2 s
}
