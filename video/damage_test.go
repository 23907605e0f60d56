package video

import (
	"bytes"
	"context"
	"errors"
	"io"
	"math/rand/v2"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/kinesix/kinesix/internal/testkit/cliptest"
	"github.com/kinesix/kinesix/picture"
)

func TestEachFormatWholeCutAndCorrupt(t *testing.T) {
	skipIfShort(t)
	for name, options := range formats {
		t.Run(name, func(t *testing.T) {
			path := cliptest.Make(t, name, options)
			data, whole := cliptest.Read(t, path), read(t, path)
			checkWhole(t, whole, frames, 59.0/30)

			noise := make([]byte, len(data)/12)
			_, _ = rand.NewChaCha8([32]byte{}).Read(noise)
			hole := len(data) / 3
			checkDamaged(t, read(t, write(t, name, data[:len(data)/2+1])), whole)
			checkDamaged(t, read(t, write(t, name, data[:hole], noise, data[hole+len(noise):])), whole)
		})
	}
}

// checkDamaged requires that no wrong picture is given as if it were sound. The
// formats with no checks at all may have one.
func checkDamaged(t *testing.T, c, whole clip) {
	t.Helper()
	if !errors.Is(c.err, picture.ErrDamaged) || len(c.frames) < frames/5 {
		t.Errorf("%d frames, and then: %v", len(c.frames), c.err)
	}
	sound, wrong := map[uint32]bool{}, 0
	for _, frame := range whole.frames {
		sound[frame.Sum] = true
	}
	for _, frame := range c.frames {
		if frame.Break == picture.NoBreak && !sound[frame.Sum] {
			wrong++
		}
	}
	if wrong > 1 {
		t.Errorf("%d wrong pictures are not marked", wrong)
	}
}

func TestDamageThatDecodersMiss(t *testing.T) {
	zeroed := encode(t, "a.mp4", formats["hevc.mp4"])
	inPicture := bytes.Index(zeroed, []byte("mdat")) + 3500 // past the encoder's note, in the first key frame
	clear(zeroed[inPicture : inPicture+200])

	// Whole pictures are missing, up to a key frame.
	stream := encode(t, "a.ts", h264+"-bf 0")
	var starts []int
	for at := 0; at < len(stream); at += transportPacket {
		if stream[at+1] == 0x41 && stream[at+2] == 0 { // the first packet of a picture
			starts = append(starts, at)
		}
	}
	for _, path := range []string{write(t, "a.mp4", zeroed), write(t, "a.ts", stream[:starts[25]], stream[starts[30]:])} {
		if c := read(t, path); !errors.Is(c.err, picture.ErrDamaged) {
			t.Errorf("%s ends with %v", path, c.err)
		}
	}
}

func TestAfterDamageTheFramesAndTimesAreRightAgain(t *testing.T) {
	skipIfShort(t)
	for _, name := range []string{"h264.mp4", "h264.mkv", "h264.ts", "h264.avi"} {
		path := cliptest.Make(t, name, formats[name])
		data, whole := cliptest.Read(t, path), readFile(t, path)
		clear(data[len(data)/3 : len(data)/3+len(data)/20])
		c := read(t, write(t, name, data))
		if diff := cmp.Diff(whole.frames[frames-14:], c.frames[len(c.frames)-14:]); diff != "" || !errors.Is(c.err, picture.ErrDamaged) {
			t.Errorf("%s ends with %v\n%.600s", name, c.err, diff)
		}
	}
}

func TestDamagedNeighbourChangesNothing(t *testing.T) {
	path := cliptest.Make(t, "a.mp4", formats["h264.mp4"])
	data, want := cliptest.Read(t, path), readFile(t, path)
	clear(data[len(data)/2 : len(data)/2+2000])

	r, err := Open(t.Context(), path)
	if err != nil {
		t.Fatal(err)
	}
	r.route = &interrupted{route: r.route, after: 20, by: func() { readFile(t, write(t, "b.mp4", data)) }}
	got := readAll(t, r, nil)
	if diff := cmp.Diff(want.frames, got.frames); diff != "" || !errors.Is(got.err, io.EOF) {
		t.Errorf("ends with %v\n%s", got.err, diff)
	}
}

// interrupted runs a function between two frames.
type interrupted struct {
	route
	after int
	by    func()
}

func (r *interrupted) read(ctx context.Context, into *picture.Frame) error {
	if r.after--; r.after == 0 {
		r.by()
	}
	return r.route.read(ctx, into)
}
