package video

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"go.uber.org/goleak"

	"github.com/kinesix/kinesix/internal/testkit/cliptest"
	"github.com/kinesix/kinesix/internal/testkit/testbin"
	"github.com/kinesix/kinesix/picture"
	_ "github.com/kinesix/kinesix/video/codechook"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func TestOddNames(t *testing.T) {
	data := encode(t, "a.mp4", h264+"-frames:v 2")
	t.Chdir(t.TempDir())
	for _, name := range []string{"7777", "10:00.mp4", "p%d.mp4", "my clip é (1).MP4", "-x ! y.avi", "pipe:0", "a?b#c.txt"} {
		checkWhole(t, readFile(t, cliptest.Write(t, name, data)), 2, 1.0/30)
	}
}

func TestRefusals(t *testing.T) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	defer func() {
		_ = listener.(*net.TCPListener).SetDeadline(time.Now().Add(10 * time.Millisecond))
		if conn, err := listener.Accept(); err == nil {
			t.Error("a file made us connect")
			conn.Close()
		}
	}()
	last := encode(t, "a.mp4", h264)
	playlist := fmt.Sprintf("#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXTINF:1,\nhttp://%s/a.ts\n#EXT-X-ENDLIST\n", listener.Addr())
	for path, want := range map[string]string{
		filepath.Join(t.TempDir(), "gone.mp4"): "no such file",
		t.TempDir():                            "folder",
		write(t, "empty.mp4"):                  "empty",

		write(t, "notes.txt", bytes.Repeat([]byte("Notes on the recordings.\n"), 600)): "not a video",
		write(t, "page.mp4", []byte("<html>Not found</html>")):                         "not a readable video",
		write(t, "list.m3u8", []byte(playlist)):                                        "playlist",
		write(t, "list.mp4", []byte("ffconcat version 1.0\nfile other.mp4\n")):         "playlist",
		write(t, "unfinished.mp4", last[:len(last)/2]):                                 "index is missing",
		write(t, "huge.y4m", []byte("YUV4MPEG2 W20000 H20 F30:1\nFRAME\n")):            "16384",

		cliptest.Make(t, "still.png", pattern+"-frames:v 1"):                                        "still picture",
		cliptest.Make(t, "song.mp3", "-f lavfi -i sine=d=1 -f lavfi -i color=d=0.04 -map 0 -map 1"): "no video stream",
	} {
		c := readFile(t, path)
		if len(c.frames) > 0 || !strings.Contains(c.err.Error(), want) || strings.Contains(c.err.Error(), path) {
			t.Errorf("%s: %d frames, then %q; want %q", filepath.Base(path), len(c.frames), c.err, want)
		}
	}
}

func TestTooManyPixelsAreRefusedBeforeTheyAreAllocated(t *testing.T) {
	gif := encode(t, "a.gif", pattern+"-frames:v 2")
	copy(gif[6:], "\x80\x3e\x80\x3e") // 16000x16000
	png := encode(t, "a.png", pattern+"-frames:v 1")
	huge := bytes.Clone(png)
	copy(huge[16:], "\x00\x00\x3e\x80\x00\x00\x3e\x80")
	jpeg := encode(t, "a.jpg", pattern+"-frames:v 1")
	// FFmpeg takes a JPEG that is too short for its size to be corrupt.
	hugeJPEG := slices.Concat(jpeg[:len(jpeg)-2], make([]byte, 1<<20), jpeg[len(jpeg)-2:])
	copy(hugeJPEG[bytes.Index(jpeg, []byte{0xff, 0xc0})+5:], "\x3e\x80\x3e\x80")

	var before, after syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &before)
	for name, data := range map[string][]byte{
		"a.gif": gif, "a.png": huge, "a.jpg": hugeJPEG, "later.mjpeg": slices.Concat(jpeg, jpeg, hugeJPEG), "later.png": slices.Concat(png, png, huge),
		"a.y4m": []byte("YUV4MPEG2 W16000 H16000 F30:1\nFRAME\n"), "a.npy": npyHeader("<f4", false, 9, 16000, 16000),
		"a.tif": tiffFile(16000, 16000, 16, 1, "", []byte{0}, []byte{0}),
	} {
		path := write(t, name, data)
		r, err := OpenStream(t.Context(), bytes.NewReader(data))
		clips := []clip{readFile(t, path), readAll(t, r, err)}
		if !strings.HasPrefix(name, "later") {
			r, err = OpenSequence([]string{path}, 1)
			clips = append(clips, readAll(t, r, err))
		}
		for route, c := range clips {
			if !strings.Contains(c.err.Error(), "64 megapixels") {
				t.Errorf("%s by route %d: %v", name, route, c.err)
			}
		}
	}
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &after)
	if grown := (after.Maxrss - before.Maxrss) >> 10; grown > 150 {
		t.Errorf("the process grew by %d MB", grown)
	}
}

func TestPipeIsDecodedAsItArrivesAndCanBeCancelled(t *testing.T) {
	data, path := encode(t, "a.mkv", h264), filepath.Join(t.TempDir(), "pipe")
	if err := syscall.Mkfifo(path, 0o600); err != nil {
		t.Fatal(err)
	}
	pipe, err := os.OpenFile(path, os.O_RDWR, 0)
	if err != nil {
		t.Fatal(err)
	}
	defer pipe.Close()
	go func() { _, _ = pipe.Write(data[:len(data)*3/4]) }()

	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	r, err := Open(ctx, path)
	if err != nil {
		t.Fatal(err)
	}
	defer r.Close()
	for frame, n := new(picture.Frame), 0; err == nil; n++ {
		if err = r.Read(t.Context(), frame); n == 10 {
			cancel()
		}
	}
	if !errors.Is(err, context.Canceled) {
		t.Errorf("ended with %v", err)
	}
}

func TestNothingIsAllocatedPerFrameOrLeftAfterClose(t *testing.T) {
	r, err := Open(t.Context(), cliptest.Make(t, "a.mp4", h264))
	if err != nil {
		t.Fatal(err)
	}
	next := func(frame *picture.Frame) {
		if err := r.Read(t.Context(), frame); err != nil {
			t.Fatal(err)
		}
	}
	for range maxViews + 2 {
		next(new(picture.Frame))
	}
	frame := new(picture.Frame)
	if allocations := testing.AllocsPerRun(30, func() { next(frame) }); allocations > 0 {
		t.Errorf("%v allocations a frame", allocations)
	}
	c := r.route.(*gocvRoute).capture
	views := c.views
	r.Close()
	runtime.GC() // which panics if a buffer was left pinned
	for _, v := range views {
		if !v.mat.Closed() {
			t.Error("a Mat is left")
		}
	}
	if err := r.Read(t.Context(), frame); len(views) == 0 || !errors.Is(err, os.ErrClosed) {
		t.Errorf("after Close: %v", err)
	}
}

func TestRealFormats(t *testing.T) {
	skipIfShort(t)
	// The counts and the last frames' times are ffprobe's.
	for name, want := range map[string]struct {
		count int
		end   float64
	}{
		"av1_video.mkv":    {125, 4.960},
		"edts.mp4":         {225, 8.960},
		"h265_10bits.mp4":  {30, 0.967},
		"no_duration.webm": {74, 4.872},
		"sar_2x1.mp4":      {150, 4.967},
	} {
		checkWhole(t, read(t, testbin.Data(t, "formats", name)), want.count, want.end)
	}
}
