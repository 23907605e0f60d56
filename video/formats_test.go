package video

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"math"
	"path/filepath"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/kinesix/kinesix/internal/testkit/cliptest"
	"github.com/kinesix/kinesix/picture"
)

// formats are the containers and codecs that people have.
var formats = map[string]string{
	"h264.mp4": h264 + "-movflags +faststart", "fragments.mp4": h264 + "-movflags frag_keyframe+empty_moov",
	"hevc.mp4": hevc + "-movflags +faststart", "prores.mov": pattern + "-c:v prores -movflags +faststart",
	"h264.mkv": h264, "h264.ts": h264, "h264.flv": h264, "h264.avi": h264, "raw.h264": h264,
	"mpeg4.avi": pattern + "-c:v mpeg4 -bf 2 -q:v 4", "mjpeg.avi": pattern + "-c:v mjpeg -pix_fmt yuvj420p",
	"mpeg2.ts": pattern + "-bf 2 -q:v 4", "mpeg1.mpg": pattern + "-q:v 4", "wmv.wmv": pattern + "-q:v 4", "theora.ogv": pattern + "-q:v 5",
	"vp8.webm": pattern + "-c:v libvpx -g 15 -deadline realtime", "vp9.webm": pattern + "-g 15 -deadline realtime",
	"gif.gif": pattern, "raw.y4m": pattern,
}

func TestGoCVDecodesOrdinaryFiles(t *testing.T) {
	for _, name := range []string{"h264.mp4", "hevc.mp4", "h264.mkv", "h264.ts", "vp8.webm"} {
		if c := readFile(t, cliptest.Make(t, name, formats[name])); c.byGoCV != frames {
			t.Errorf("GoCV decoded %d frames of %s", c.byGoCV, name)
		}
	}
}

func TestColourMatrixAndRange(t *testing.T) {
	skipIfShort(t)
	colours := [][3]byte{{0, 0, 255}, {0, 255, 0}, {230, 40, 30}, {250, 240, 20}, {4, 4, 4}, {12, 12, 12}, {250, 250, 250}}
	var raw []byte
	for range 3 * 32 {
		for _, colour := range colours {
			raw = append(raw, bytes.Repeat(colour[:], 32)...)
		}
	}
	source := write(t, "bars.raw", raw)
	for name, codec := range map[string]string{
		"a.mp4": "-c:v libx264 -qp 0 -pix_fmt yuv420p", "a.mkv": "-c:v ffv1 -pix_fmt yuv444p", "a.webm": "-lossless 1 -pix_fmt yuv420p",
		"ten.mkv": "-c:v ffv1 -pix_fmt yuv422p10le",
	} {
		for _, kind := range [][3]string{{"bt709", "bt709", "tv"}, {"bt709", "bt709", "pc"}, {"bt601", "smpte170m", "pc"}, {"bt2020", "bt2020nc", "tv"}} {
			options := fmt.Sprintf("-f rawvideo -pix_fmt rgb24 -s 224x32 -i %% -vf scale=out_color_matrix=%s:out_range=%[3]s -colorspace %[2]s -color_range %[3]s ", kind[0], kind[1], kind[2])
			c := read(t, cliptest.Make(t, name, options+codec, source))
			if name == "a.mp4" && c.byGoCV != 3 {
				t.Errorf("%v: GoCV decoded %d frames", kind, c.byGoCV)
			}
			for i, want := range colours {
				for channel, got := range c.last.Pix[c.last.PixOffset(32*i+16, 16):][:3] {
					if math.Abs(float64(got)-float64(want[channel])) > 3 {
						t.Errorf("%s %v: %v comes out as %v", name, kind, want, c.last.At(32*i+16, 16))
					}
				}
			}
		}
	}
}

func TestUnusualPictures(t *testing.T) {
	skipIfShort(t)
	for name, options := range map[string]string{
		"ten-bit.mkv": h264 + "-pix_fmt yuv420p10le -vf scale=170:122,setsar=1", "odd.mkv": h264 + "-pix_fmt yuv444p -vf scale=161:121,setsar=1",
		"odd.webm": pattern + "-vf scale=161:121,setsar=1 -deadline realtime", "narrow.mp4": h264 + "-vf scale=162:122,setsar=1", "grey.mkv": h264 + "-pix_fmt gray",
		"interlaced.ts": h264 + "-flags +ilme+ildct", "dot.mkv": pattern + "-c:v ffv1 -vf scale=1:1,setsar=1", "open-gop.mp4": h264 + "-x264-params open-gop=1",
		"index-last.mp4": h264, "side-data.mkv": h264 + "-metadata:s:v stereo_mode=mono",
	} {
		t.Run(name, func(t *testing.T) {
			path := cliptest.Make(t, name, options)
			c := read(t, path)
			checkWhole(t, c, frames, 59.0/30)
			checkAsPlayed(t, c, path)
		})
	}
}

func TestDisplayMatrix(t *testing.T) {
	skipIfShort(t)
	data := encode(t, "plain.mp4", h264+"-frames:v 3")
	matrix := data[bytes.Index(data, []byte("tkhd"))+44:]
	// The stored point (p, q) is shown at (a p + c q, b p + d q).
	for abcd, want := range map[[4]int32]picture.Orientation{
		{1, 0, 0, 1}: 0, {0, 1, -1, 0}: picture.Clockwise, {-1, 0, 0, -1}: picture.HalfTurn, {0, -1, 1, 0}: picture.Anticlockwise,
		{-1, 0, 0, 1}: picture.FlipX, {1, 0, 0, -1}: picture.FlipY, {0, 1, 1, 0}: picture.Transpose, {0, -1, -1, 0}: picture.Transpose | picture.HalfTurn,
	} {
		for i, place := range []int{0, 1, 3, 4} {
			binary.BigEndian.PutUint32(matrix[4*place:], uint32(abcd[i]<<16))
		}
		path := write(t, "turned.mp4", data)
		c := read(t, path)
		if got := c.frames[2].Orientation; got != want {
			t.Errorf("matrix %v gives orientation %d, not %d", abcd, got, want)
		}
		checkAsPlayed(t, c, path)
	}
	inStream := read(t, cliptest.Make(t, "sei.mp4", h264+"-bsf:v h264_metadata=display_orientation=insert:rotate=90"))
	if got := inStream.frames[frames-1].Orientation; got != picture.Anticlockwise {
		t.Errorf("a turn stated in the bitstream gives %d", got)
	}
}

func TestPixelAspect(t *testing.T) {
	square := cliptest.Make(t, "square.mp4", h264)
	for _, path := range []string{
		cliptest.Make(t, "in-stream.ts", h264+"-vf setsar=2"),
		cliptest.Make(t, "in-container.mkv", "-i % -c copy -aspect 8/3", square),
		cliptest.Make(t, "in-container.mp4", "-i % -c copy -aspect 8/3", square),
	} {
		if size := read(t, path).last.Rect.Size(); size.X != 320 || size.Y != 120 {
			t.Errorf("%s is shown at %v", filepath.Base(path), size)
		}
	}
}

func TestTimes(t *testing.T) {
	skipIfShort(t)
	plain := cliptest.Make(t, "plain.mp4", h264)
	for name, c := range map[string]struct {
		options string
		count   int
		end     float64
	}{
		"one.mp4":        {h264 + "-frames:v 1", 1, 0},
		"one.ts":         {h264 + "-frames:v 1", 1, 0},
		"variable.mp4":   {h264 + "-vf select='lt(n,30)+not(mod(n,2))' -fps_mode vfr", 45, 58.0 / 30},
		"pause.mkv":      {h264 + "-vf setpts='PTS+gte(N,40)*20/TB' -fps_mode vfr", frames, 20 + 59.0/30},
		"slow.h264":      {h264 + "-r 15 -frames:v 30", 30, 29.0 / 15},
		"fast.mp4":       {"-f lavfi -i testsrc2=s=160x120:r=1000:d=0.06", frames, 0.059},
		"edit-list.mp4":  {"-ss 0.7 -i % -c copy", 39, 38.0 / 30},
		"late-video.mkv": {"-i % -f lavfi -itsoffset -15 -i sine=d=20 -c:v copy -c:a pcm_s16le", frames, 59.0 / 30},
		"disordered.mp4": {"-i % -c copy -bsf:v setts=pts=DTS+1024", frames, 59.0 / 30},
		"wrapping.ts":    {"-i % -c copy -output_ts_offset 95441.5", frames, 59.0 / 30},
		"cover-art.mp4":  {"-i % -f lavfi -i color=d=0.04 -map 1 -map 0 -c:v:0 png -c:v:1 copy -disposition:v:0 attached_pic", frames, 59.0 / 30},
	} {
		t.Run(name, func(t *testing.T) { checkWhole(t, read(t, cliptest.Make(t, name, c.options, plain)), c.count, c.end) })
	}
}

func TestHeaderThatLiesIsNoDamage(t *testing.T) {
	data := encode(t, "a.avi", pattern+"-c:v mpeg4")
	for _, claim := range []uint32{7, 5000} {
		binary.LittleEndian.PutUint32(data[bytes.Index(data, []byte("avih"))+24:], claim)
		binary.LittleEndian.PutUint32(data[bytes.Index(data, []byte("strh"))+40:], claim)
		checkWhole(t, read(t, write(t, "lying.avi", data)), frames, 59.0/30)
	}
	data = encode(t, "a.mkv", h264)
	duration := bytes.Index(data, []byte{0x44, 0x89, 0x88}) + 3
	binary.BigEndian.PutUint64(data[duration:], math.Float64bits(1e6))
	checkWhole(t, read(t, write(t, "lying.mkv", data)), frames, 59.0/30)
}

func TestJoinedStreamsKeepEachPartsPictures(t *testing.T) {
	skipIfShort(t)
	for name, options := range map[string][2]string{
		"same.ts": {h264, h264}, "smaller.ts": {h264, h264 + "-s 80x60"}, "larger.ts": {h264, h264 + "-s 320x240"},
		"deeper.ts": {h264, h264 + "-pix_fmt yuv422p10le"}, "wider.ts": {h264, h264 + "-vf setsar=2"},
		"running-on.ts": {h264, h264 + "-s 80x60 -output_ts_offset 2.0667"}, "an-hour-on.ts": {h264, h264 + "-output_ts_offset 3600"},
		"hevc.ts": {hevc, hevc + "-s 96x72"}, "raw.h264": {h264, h264 + "-s 80x60"},
	} {
		t.Run(name, func(t *testing.T) {
			second := cliptest.Make(t, name, options[1])
			c := read(t, write(t, name, encode(t, name, options[0]), cliptest.Read(t, second)))
			checkWhole(t, c, 2*frames, 119.0/30)
			for i, want := range readFile(t, second).frames {
				got := c.frames[frames+i]
				if want.Time = got.Time; !cmp.Equal(got, want) {
					t.Fatalf("frame %d of the second part: %s", i, cmp.Diff(want, got))
				}
			}
		})
	}
}

func TestSizeChangeInsideOneContainer(t *testing.T) {
	skipIfShort(t)
	for name, options := range map[string]string{
		"vp8.webm": pattern + "-c:v libvpx -deadline realtime ", "vp9.webm": pattern + "-deadline realtime ",
		"mjpeg.avi": pattern + "-c:v mjpeg ", "h264.mp4": h264,
	} {
		list := fmt.Sprintf("file '%s'\nfile '%s'\n", cliptest.Make(t, name, options), cliptest.Make(t, name, options+"-s 80x60"))
		c := read(t, cliptest.Make(t, name, "-f concat -safe 0 -i % -c copy", write(t, "list.txt", []byte(list))))
		checkWhole(t, c, 2*frames, 119.0/30)
		if before, after := c.frames[frames-1].Width, c.frames[frames].Width; before != 160 || after != 80 {
			t.Errorf("%s goes from width %d to %d", name, before, after)
		}
	}
}
