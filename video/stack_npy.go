package video

import (
	"context"
	"fmt"
	"io"

	"github.com/kinesix/kinesix/internal/file/npy"
	"github.com/kinesix/kinesix/picture"
)

// array is a .npy file of shape (frames, height, width), or with colours as a last axis.
type array struct {
	reader *npy.Reader
	rawPicture
	ended bool
}

func openArray(input io.Reader) (stack, error) {
	reader, err := npy.NewReader(input)
	if err != nil {
		return nil, err
	}
	shape := reader.Shape
	switch {
	case len(shape) == 3 && shape[2] != 3 && shape[2] != 4: // else it is one colour picture
		shape = append(shape[:3:3], 1)
	case len(shape) != 4 || shape[3] == 2 || shape[3] > 4:
		return nil, fmt.Errorf("not a video: the array's shape is %v, and a clip's is (frames, height, width) or (frames, height, width, 3)", shape)
	}
	if err := picture.CheckSize(shape[2], shape[1]); err != nil {
		return nil, err
	}
	return &array{reader: reader, rawPicture: rawPicture{shape[2], shape[1], shape[3], reader.Element}}, nil
}

func (a *array) next(_ context.Context, r *renderer, into *picture.Frame) error {
	if a.ended {
		return io.EOF
	}
	raw, err := a.reader.ReadItem()
	if a.ended = err != nil; !a.ended && into != nil {
		r.renderRaw(a.rawPicture, raw, into)
	}
	return err
}

func (a *array) count() int { return a.reader.Shape[0] }

func (a *array) close() {}
