package video

import (
	"errors"
	"fmt"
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

func TestGapsInTheNumberingAreMissingPictures(t *testing.T) {
	for names, want := range map[string]string{
		"f1 f2 f4 f5 f6": "[0 0 1 0 0]", "0 5 10 25 30": "[0 0 0 2 0]", "c2_07 c2_08 c2_09 c2_10 c2_12 c3_14": "[0 0 0 0 1 0]",
		"1257 1258 1259 1300 1301": "[0 0 0 0 0]", "0 33 67 100 133": "[0 0 0 0 0]", "1 2 4 8 16": "[0 0 0 0 0]", "a b c": "[0 0 0]", "1": "[0]",
	} {
		if got := fmt.Sprint(missingBefore(strings.Fields(strings.ReplaceAll(names+" ", " ", ".jp2 ")))); got != want {
			t.Errorf("%s: %s, not %s", names, got, want)
		}
	}

	png, folder := encode(t, "a.png", pattern+"-frames:v 1"), t.TempDir()
	var paths []string
	for n := range 30 {
		if n != 3 && n != 25 {
			paths = append(paths, cliptest.Write(t, fmt.Sprintf("%s/%d.png", folder, n), png))
		}
	}
	r, err := OpenSequence(paths, 10)
	c := readAll(t, r, err)
	if checkWhole(t, c, 28, 2.9); c.frames[3].Dropped != 1 || c.frames[3].Time != 0.4 {
		t.Errorf("after the gap comes %+v", c.frames[3])
	}
	r, _ = OpenSequence(paths, 10)
	defer r.Close()
	passed, frame := r.Seek(t.Context(), func(n int, _ float64) bool { return n < 20 }), new(picture.Frame)
	if err := r.Read(t.Context(), frame); err != nil || len(passed) != 13 || frame.Time != 1.3 {
		t.Errorf("after %d frames comes %v s: %v", len(passed), frame.Time, err)
	}
}
