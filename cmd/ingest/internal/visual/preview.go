// Package visual saves pictures of the analysis: a preview clip, dense maps and
// the paper's figures. Each recorder watches one source. Closing it puts in place
// what it has seen, unless that is nothing or it has failed.
package visual

import (
	"fmt"
	"image"

	"github.com/kinesix/kinesix/cmd/ingest/internal/overlay"
	"github.com/kinesix/kinesix/internal/file/atomicfile"
	"github.com/kinesix/kinesix/pipeline"
	"github.com/kinesix/kinesix/video"
)

// Preview writes a clip with the saliency map and an arrow at each sample.
type Preview struct {
	file    *atomicfile.File
	rate    float64
	writer  *video.Writer
	canvas  *image.RGBA
	overlay overlay.Overlay
	failed  bool
}

// NewPreview starts an .mp4 file that may not be one of the inputs.
func NewPreview(path string, framesPerSecond float64, inputs []string) (*Preview, error) {
	file, err := atomicfile.CreateWithExt(path, inputs...)
	if err != nil {
		return nil, err
	}
	return &Preview{file: file, rate: framesPerSecond}, nil
}

// Watch adds a frame. The first decides the clip's size.
func (p *Preview) Watch(view pipeline.View) (err error) {
	if p.writer == nil {
		p.canvas = overlay.Fit(view.Message.Width, view.Message.Height, 480, 720)
		p.writer, err = video.Create(p.file.Name(), p.canvas.Rect.Dx(), p.canvas.Rect.Dy(), p.rate)
	}
	if err == nil {
		p.overlay.Draw(p.canvas, view)
		err = p.writer.Write(p.canvas)
	}
	if p.failed = err != nil; p.failed {
		return fmt.Errorf("writing the preview: %w", err)
	}
	return nil
}

// Close finishes the clip.
func (p *Preview) Close() error {
	defer p.file.Discard()
	if p.writer == nil {
		return nil
	}
	if err := p.writer.Close(); err != nil || p.failed {
		return err
	}
	return p.file.Commit()
}
