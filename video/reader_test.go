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
