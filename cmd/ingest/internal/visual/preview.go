package visual

import (
	"cmp"
	"fmt"
	"image"

	"github.com/kinesix/kinesix/cmd/ingest/internal/overlay"
	"github.com/kinesix/kinesix/internal/file/atomicfile"
	"github.com/kinesix/kinesix/pipeline"
	"github.com/kinesix/kinesix/saliency"
	"github.com/kinesix/kinesix/video"
)

// preview writes a clip with the saliency map, an arrow at each sample, the masks and the regions.
type preview struct {
	path   string
	rate   float64
	inputs []string
	config saliency.Config

	file     *atomicfile.File
	writer   *video.Writer
	overlay  overlay.Overlay
	markings markings

	// One picture is encoded while the next is drawn.
	drawn, encoding *image.RGBA
	background
}

// Watch adds a frame. The first decides the clip's size.
func (p *preview) Watch(view pipeline.View) error {
	if p.writer == nil {
		if err := p.create(view.Message.Width, view.Message.Height); err != nil {
			return fmt.Errorf("writing the preview: %w", err)
		}
	}
	p.overlay.Draw(p.drawn, view)
	p.markings.draw(p.drawn)
	if err := p.wait(); err != nil {
		return err
	}
	p.drawn, p.encoding = p.encoding, p.drawn
	p.start("writing the preview", func() error { return p.writer.Write(p.encoding) })
	return nil
}

func (p *preview) create(width, height int) (err error) {
	p.drawn = overlay.Fit(width, height, 480, 720)
	p.encoding = image.NewRGBA(p.drawn.Rect)
	if p.markings, err = newMarkings(p.config, p.drawn.Rect); err != nil {
		return err
	}
	if p.file, err = atomicfile.Create(p.path, p.inputs...); err != nil {
		return err
	}
	if p.writer, err = video.CreateDraft(p.file.Name(), p.drawn.Rect.Dx(), p.drawn.Rect.Dy(), p.rate); err != nil {
		p.file.Discard()
	}
	return err
}

func (p *preview) Close(whole bool) error {
	if p.writer == nil {
		return nil
	}
	defer p.file.Discard()
	if err := cmp.Or(p.wait(), p.writer.Close()); err != nil {
		return err
	}
	if !whole {
		return p.file.CommitPart(p.inputs...)
	}
	return p.file.Commit()
}
