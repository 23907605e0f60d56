// Package clip encodes a rendered scene. It stands apart because it needs OpenCV.
package clip

import (
	"errors"
	"image"

	"github.com/kinesix/kinesix/internal/testkit/scene"
	"github.com/kinesix/kinesix/picture"
	"github.com/kinesix/kinesix/video"
)

// Write saves the scene as H.264 in an .mp4 file.
func Write(path string, s scene.Scene) error {
	writer, err := video.Create(path, s.Width, s.Height, s.Rate)
	if err != nil {
		return err
	}
	var frame picture.Frame
	canvas := image.NewRGBA(image.Rect(0, 0, s.Width, s.Height))
	for i := 0; i < s.Frames && err == nil; i++ {
		s.Render(&frame, i)
		frame.Upright(canvas)
		err = writer.Write(canvas)
	}
	return errors.Join(err, writer.Close())
}
