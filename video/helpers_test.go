package video

import (
	"bytes"
	"errors"
	"hash/crc32"
	"image"
	"io"
	"math"
	"path/filepath"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/kinesix/kinesix/internal/testkit/cliptest"
	"github.com/kinesix/kinesix/picture"
)

// pattern is two seconds at 30 frames a second, in which every frame differs.
const (
	pattern = "-f lavfi -i testsrc2=s=160x120:r=30:d=2 "
	h264    = pattern + cliptest.H264 + " "
	hevc    = pattern + "-c:v libx265 -preset ultrafast -g 15 -x265-params log-level=none "
	frames  = 60
)

// summary is all of a frame, with a checksum for its pixels.
type summary struct {
	picture.Frame
	Sum uint32
}

// clip is all that a Reader gave.
type clip struct {
	frames []summary
	last   *image.RGBA // upright
	err    error
	byGoCV int
}

func (c clip) end() float64 { return c.frames[len(c.frames)-1].Time }

func readAll(t *testing.T, r *Reader, err error) (c clip) {
	t.Helper()
	if err != nil {
		return clip{err: err}
	}
	defer r.Close()
	for frame := new(picture.Frame); ; {
		if c.err = r.Read(t.Context(), frame); c.err != nil {
			return c
		}
		if n := len(c.frames); n == 0 && frame.Time != 0 || n > 0 && !(frame.Time > c.end()) || frame.Validate() != nil {
			t.Fatalf("frame %d has time %v, or is not valid: %v", n, frame.Time, frame.Validate())
		}
		if _, ok := r.route.(*gocvRoute); ok {
			c.byGoCV++
		}
		s := summary{*frame, crc32.ChecksumIEEE(frame.Pix)}
		if s.Pix, s.Luminance = nil, nil; s.Break == picture.Damaged {
			s.Sum = 0 // it may hold whatever was in the decoder's memory
		}
		c.frames = append(c.frames, s)
		if width, height := frame.Size(); width*height < 100_000 {
			c.last = image.NewRGBA(image.Rect(0, 0, width, height))
			frame.Upright(c.last)
		}
	}
}

func readFile(t *testing.T, path string) clip {
	t.Helper()
	r, err := Open(t.Context(), path)
	return readAll(t, r, err)
}

// read reads a file twice, the second time as a stream and so by the libav route
// alone, and requires the very same frames and the same kind of ending.
func read(t *testing.T, path string) clip {
	t.Helper()
	r, err := OpenStream(t.Context(), bytes.NewReader(cliptest.Read(t, path)))
	stream, file := readAll(t, r, err), readFile(t, path)
	if diff := cmp.Diff(file.frames, stream.frames); diff != "" || errors.Is(file.err, io.EOF) != errors.Is(stream.err, io.EOF) {
		t.Errorf("as a file it ends with %v, as a stream with %v\n%.600s", file.err, stream.err, diff)
	}
	return file
}

// checkWhole requires a healthy clip of so many frames, the last at the given time.
func checkWhole(t *testing.T, c clip, count int, end float64) {
	t.Helper()
	if !errors.Is(c.err, io.EOF) || len(c.frames) != count {
		t.Fatalf("%d frames, not %d, and then: %v", len(c.frames), count, c.err)
	}
	if math.Abs(c.end()-end) > 0.005 {
		t.Errorf("the last frame is at %v, not %v", c.end(), end)
	}
	for i, frame := range c.frames {
		if frame.Break != picture.NoBreak {
			t.Fatalf("frame %d is marked as damaged", i)
		}
	}
}

// checkAsPlayed compares the last frame with what the ffmpeg program shows.
func checkAsPlayed(t *testing.T, c clip, path string) {
	t.Helper()
	played := cliptest.Read(t, cliptest.Make(t, "played.raw", "-i % -f rawvideo -pix_fmt rgba", path))
	played = played[len(played)-len(c.last.Pix):]
	difference := 0.0
	for i, value := range c.last.Pix {
		difference += math.Abs(float64(value)-float64(played[i])) / float64(len(played))
	}
	if difference > 2 {
		t.Errorf("the last picture differs from ffmpeg's by %.1f levels", difference)
	}
}

// skipIfShort is for the tests that spend their time on many files.
func skipIfShort(t *testing.T) {
	if testing.Short() {
		t.Skip("reads many files")
	}
}

func write(t *testing.T, name string, parts ...[]byte) string {
	t.Helper()
	return cliptest.Write(t, filepath.Join(t.TempDir(), name), bytes.Join(parts, nil))
}

func encode(t *testing.T, name, options string) []byte {
	t.Helper()
	return cliptest.Read(t, cliptest.Make(t, name, options))
}
