package video

import (
	"bytes"
	"encoding/binary"
	"errors"
	"hash/crc32"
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

func TestAnFLVThatIsCutBetweenPictures(t *testing.T) {
	sound := "-f lavfi -i sine=d=2:r=44100 "
	for _, options := range []string{sound + h264, sound + pattern, pattern} {
		checkWhole(t, read(t, cliptest.Make(t, "a.flv", options)), frames, 59.0/30)
	}
	data := encode(t, "a.flv", h264)
	tag := 13 // the first one's offset; each states the length of its data
	for range 20 {
		tag += 15 + int(binary.BigEndian.Uint32(data[tag:])&0xffffff)
	}
	for _, cut := range []int{tag - 1, tag + 1, tag + 10} {
		if c := read(t, write(t, "a.flv", data[:cut])); !errors.Is(c.err, picture.ErrDamaged) {
			t.Errorf("cut %d bytes into a tag, it ends with %v", cut-tag, c.err)
		}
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
	// An archive's checksums show even one changed bit.
	archive := encode(t, "a.mkv", pattern+"-c:v ffv1 -level 3")
	archive[len(archive)/2] ^= 1
	for _, path := range []string{write(t, "a.mkv", archive), write(t, "a.mp4", zeroed), write(t, "a.ts", stream[:starts[25]], stream[starts[30]:])} {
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

func TestDamageIsMarkedAlikeOnAnyNumberOfThreads(t *testing.T) {
	skipIfShort(t)
	for _, name := range []string{"h264.mp4", "hevc.mp4", "h264.ts", "raw.h264", "mpeg4.avi", "mpeg2.ts"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			path := cliptest.Make(t, name, formats[name]+" -s 400x256")
			data, whole := cliptest.Read(t, path), readFile(t, path)
			_, _ = rand.NewChaCha8([32]byte{}).Read(data[len(data)/3:][:len(data)/30])
			var clips []clip
			for _, threads := range []int{1, 5} {
				r, err := OpenStream(t.Context(), bytes.NewReader(data), WithThreads(threads))
				clips = append(clips, readAll(t, r, err))
			}
			checkDamaged(t, clips[1], whole)
			if diff := cmp.Diff(clips[0].frames, clips[1].frames); diff != "" {
				t.Errorf("%.600s", diff)
			}
		})
	}
}

func TestDamagedNeighbourCausesNoHandOver(t *testing.T) {
	// The pictures are large enough for decoder threads, from which the errors then come.
	path := cliptest.Make(t, "a.mp4", pattern+"-s 400x300 -c:v mpeg4 -q:v 4 -movflags +faststart")
	data, want := cliptest.Read(t, path), readFile(t, path)
	clear(data[len(data)*2/3:][:2000])

	r, err := Open(t.Context(), path)
	if err != nil {
		t.Fatal(err)
	}
	defer r.Close()
	for i, frame := 0, new(picture.Frame); i < frames; i++ {
		if i == 20 {
			// Only OpenCV's decoder can find this damage, so it logs an error.
			if c := readFile(t, write(t, "b.mp4", data)); c.byGoCV < 20 || c.byGoCV == frames || !errors.Is(c.err, picture.ErrDamaged) {
				t.Fatalf("GoCV decoded %d frames of the neighbour, which ends with %v", c.byGoCV, c.err)
			}
		}
		if err := r.Read(t.Context(), frame); err != nil || crc32.ChecksumIEEE(frame.Pix) != want.frames[i].Sum {
			t.Fatalf("frame %d differs: %v", i, err)
		}
	}
	if _, ok := r.route.(*gocvRoute); !ok {
		t.Error("the healthy clip was handed over")
	}
}
