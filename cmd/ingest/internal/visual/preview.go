package visual

import (
	"fmt"
	"image"

	"github.com/kinesix/kinesix/cmd/ingest/internal/overlay"
	"github.com/kinesix/kinesix/internal/file/atomicfile"
	"github.com/kinesix/kinesix/pipeline"
	"github.com/kinesix/kinesix/video"
)

// preview writes a clip with the saliency map and an arrow at each sample.
type preview struct {
	path    string
	inputs  []string
	file    *atomicfile.File
	rate    float64
	writer  *video.Writer
	canvas  *image.RGBA
	overlay overlay.Overlay
	failed  bool
}

// Watch adds a frame. The first decides the clip's size.
func (p *preview) Watch(view pipeline.View) (err error) {
	if p.writer == nil {
		err = p.create(view.Message.Width, view.Message.Height)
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

func (p *preview) create(width, height int) (err error) {
	if p.file, err = atomicfile.CreateWithExt(p.path, p.inputs...); err != nil {
		return err
	}
	p.canvas = overlay.Fit(width, height, 480, 720)
	if p.writer, err = video.Create(p.file.Name(), p.canvas.Rect.Dx(), p.canvas.Rect.Dy(), p.rate); err != nil {
		p.file.Discard()
	}
	return err
}

func (p *preview) Close() error {
	if p.writer == nil {
		return nil
	}
	defer p.file.Discard()
	if err := p.writer.Close(); err != nil || p.failed {
		return err
	}
	return p.file.Commit()
}
