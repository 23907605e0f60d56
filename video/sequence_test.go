package video

import (
	"errors"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/kinesix/kinesix/internal/testkit/cliptest"
	"github.com/kinesix/kinesix/picture"
)

func TestSequence(t *testing.T) {
	var paths []string
	for _, name := range []string{"a.png", "b.jpg", "c.bmp", "d.tiff", "e.pgm", "f.webp"} {
		paths = append(paths, cliptest.Make(t, name, pattern+"-frames:v 1"))
	}
	// A JPEG that a phone took upright, as its EXIF block says.
	jpeg := cliptest.Read(t, paths[1])
	exif := "\xff\xe1\x00\x22Exif\x00\x00MM\x00\x2a\x00\x00\x00\x08\x00\x01\x01\x12\x00\x03\x00\x00\x00\x01\x00\x06\x00\x00\x00\x00\x00\x00"
	paths = append(paths, write(t, "g%d.jpg", jpeg[:2], []byte(exif), jpeg[2:]))

	r, err := OpenSequence(paths, 10)
	c := readAll(t, r, err)
	checkWhole(t, c, 7, 0.6)
	if got := c.frames[6].Orientation; got != picture.Clockwise {
		t.Errorf("the EXIF orientation gives %d", got)
	}

	broken := slices.Concat(paths[:1], []string{write(t, "cut.jpg", jpeg[:len(jpeg)/2]), os.DevNull}, paths[1:3])
	r, err = OpenSequence(broken, 10)
	c = readAll(t, r, err)
	if !errors.Is(c.err, picture.ErrDamaged) || !strings.Contains(c.err.Error(), "2 of 5 pictures cannot be read, first cut.jpg") {
		t.Fatalf("ends with %v", c.err)
	}
	if after := c.frames[1]; after.Time != 0.3 || after.Dropped != 2 || after.Break != picture.Damaged {
		t.Errorf("after the loss comes %+v", after)
	}
}
