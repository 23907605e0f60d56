package video

import (
	"bytes"
	"errors"
	"hash/crc32"
	"io"
	"maps"
	"slices"
	"testing"

	"github.com/kinesix/kinesix/internal/testkit/cliptest"
	"github.com/kinesix/kinesix/picture"
)

// checkSeek requires the frames of a full run after a seek to frame 50, and reports how
// many packets were decoded.
func checkSeek(t *testing.T, r *Reader, whole clip) (decoded int) {
	t.Helper()
	defer r.Close()
	times := r.Seek(t.Context(), func(_ int, time float64) bool { return time < whole.frames[50].Time })
	if len(times) < 35 || len(times) > 45 {
		t.Errorf("passed over %d frames", len(times))
	}
	for i, want := range whole.frames {
		var frame picture.Frame
		if i < len(times) {
			frame.Time = times[i]
		} else if err := r.Read(t.Context(), &frame); err != nil || frame.Break != want.Break ||
			want.Break == picture.NoBreak && crc32.ChecksumIEEE(frame.Pix) != want.Sum || frame.Orientation != want.Orientation {
			t.Fatalf("frame %d differs: %v, break %v", i, err, frame.Break)
		}
		if frame.Time != want.Time {
			t.Fatalf("frame %d is at %v, not %v", i, frame.Time, want.Time)
		}
	}
	if err := r.Read(t.Context(), new(picture.Frame)); err == nil || errors.Is(err, io.EOF) != errors.Is(whole.err, io.EOF) {
		t.Errorf("ends with %v, not %v", err, whole.err)
	}
	return r.route.(*libavRoute).health.sent
}

func TestSeekGivesTheFramesOfAFullRun(t *testing.T) {
	skipIfShort(t)
	plain, kinds := cliptest.Make(t, "plain.mp4", h264), maps.Clone(formats)
	maps.Copy(kinds, map[string]string{
		"open-gop.mp4": h264 + "-x264-params open-gop=1:b-adapt=0:bframes=3 -g 14", "open-gop.ts": hevc + "-g 14", "edit-list.mp4": "-ss 0.1 -i % -c copy",
		"refresh.mkv": h264 + "-intra-refresh 1", "threads.mkv": h264 + "-s 400x256", "fast.mkv": "-f lavfi -i testsrc2=s=160x120:r=400:d=0.15 -g 15",
		"pause.mkv":  h264 + "-vf setpts='PTS+gte(N,50)*5/TB' -fps_mode vfr",
		"turned.mp4": h264 + "-bsf:v h264_metadata=display_orientation=insert:rotate=90",
	})
	jumps := []string{"h264.mp4", "hevc.mp4", "h264.mkv", "h264.ts", "mpeg2.ts", "vp9.webm", "prores.mov", "open-gop.mp4", "open-gop.ts", "edit-list.mp4", "fast.mkv"}
	for name, options := range kinds {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			path := cliptest.Make(t, name, options, plain)
			whole := readFile(t, path)
			file, err := Open(t.Context(), path)
			stream, err2 := OpenStream(t.Context(), bytes.NewReader(cliptest.Read(t, path)))
			if err != nil || err2 != nil {
				t.Fatal(err, err2)
			}
			if decoded := max(checkSeek(t, file, whole), checkSeek(t, stream, whole)); decoded > 40 && slices.Contains(jumps, name) {
				t.Errorf("%d frames were decoded", decoded)
			}
		})
	}
}

func TestSeekAcrossSeamsAndHoles(t *testing.T) {
	part, holed := encode(t, "a.ts", h264+"-frames:v 20"), encode(t, "a.mkv", h264)
	clear(holed[len(holed)/3:][:300])
	for _, path := range []string{write(t, "joined.ts", part, part, part), write(t, "holed.mkv", holed)} {
		r, err := Open(t.Context(), path)
		if err != nil {
			t.Fatal(err)
		}
		checkSeek(t, r, readFile(t, path))
	}
}

func TestAHandOverDecodesOnlyFromAKeyFrameBefore(t *testing.T) {
	path := cliptest.Make(t, "a.mp4", h264)
	whole := readFile(t, path)
	r, err := Open(t.Context(), path)
	if err != nil {
		t.Fatal(err)
	}
	defer r.Close()
	for i, frame := 0, new(picture.Frame); i < frames; i++ {
		if i == 50 {
			r.route.(*gocvRoute).doubt = true
		}
		if err := r.Read(t.Context(), frame); err != nil || crc32.ChecksumIEEE(frame.Pix) != whole.frames[i].Sum || frame.Time != whole.frames[i].Time {
			t.Fatalf("frame %d differs: %v", i, err)
		}
	}
	if decoded := r.route.(*libavRoute).health.sent; decoded > 31 {
		t.Errorf("%d frames were decoded for the last 10", decoded)
	}
}

func TestSkipKeepsThePlace(t *testing.T) {
	for _, path := range []string{
		cliptest.Make(t, "a.mp4", h264), cliptest.Make(t, "a.avi", formats["mjpeg.avi"]),
		write(t, "a.npy", npyHeader("|u1", false, 9, 2, 2), []byte("abcdefghijklmnopqrstuvwxyz0123456789")),
	} {
		r, err := Open(t.Context(), path)
		if err != nil {
			t.Fatal(err)
		}
		defer r.Close()
		var frame picture.Frame
		first := r.route
		for i, want := range readFile(t, path).frames {
			if i%4 == 0 {
				err = r.Read(t.Context(), &frame)
			} else {
				err, want.Sum = r.Skip(t.Context(), &frame), 0
			}
			if err != nil || frame.Time != want.Time || crc32.ChecksumIEEE(frame.Pix) != want.Sum || r.route != first {
				t.Fatalf("%s: frame %d differs, or was handed over: %v", path, i, err)
			}
		}
		if err := r.Skip(t.Context(), &frame); !errors.Is(err, io.EOF) {
			t.Errorf("%s ends with %v", path, err)
		}
	}
}
