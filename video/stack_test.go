package video

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/stat"

	"github.com/kinesix/kinesix/internal/testkit/cliptest"
	"github.com/kinesix/kinesix/picture"
)

const stackWidth, stackHeight, stackFrames = 38, 21, 3

// ripple is a picture, from 0 to 1, that differs in every frame and colour.
func ripple(frame, y, x, colour int) float64 {
	return 0.5 + 0.5*math.Sin(0.37*float64(x-frame)+float64(colour))*math.Cos(0.23*float64(y))
}

// pages gives the ripple's frames as bytes.
func pages(channels int, order binary.ByteOrder, number func(float64) any) (pages [][]byte) {
	for frame := range stackFrames {
		var page []byte
		for i := range stackHeight * stackWidth * channels {
			page, _ = binary.Append(page, order, number(ripple(frame, i/channels/stackWidth, i/channels%stackWidth, i%channels)))
		}
		pages = append(pages, page)
	}
	return pages
}

func npyHeader(descr string, fortran bool, shape ...int) []byte {
	axes := strings.ReplaceAll(strings.Trim(fmt.Sprint(shape), "[]"), " ", ", ")
	return fmt.Appendf([]byte("\x93NUMPY\x01\x00\x76\x00"), "%-117s\n",
		fmt.Sprintf("{'descr': '%s', 'fortran_order': %s, 'shape': (%s), }", descr, map[bool]string{true: "True", false: "False"}[fortran], axes))
}

// tiffFile stores pages without compression. The format is 1 for unsigned, 2 for signed and 3 for float.
func tiffFile(width, height, bits, format int, description string, pages ...[]byte) []byte {
	order := binary.LittleEndian
	file := append([]byte("II*\x00\x00\x00\x00\x00"), description+"\x00\x00\x00\x00\x00"...)
	link, start := 4, len(file)
	file = append(file, slices.Concat(pages...)...)
	for _, page := range pages {
		channels := max(1, len(page)/((width*bits+7)/8*height))
		if description != "" {
			channels = 1
		}
		order.PutUint32(file[link:], uint32(len(file)))
		tags := [][4]int{
			{256, 4, 1, width}, {257, 4, 1, height}, {258, 3, 1, bits}, {262, 3, 1, 1 + channels/3}, {270, 2, len(description) + 5, 8},
			{273, 4, 1, start}, {277, 3, 1, channels}, {279, 4, 1, len(page)}, {339, 3, 1, format},
		}
		file = order.AppendUint16(file, uint16(len(tags)))
		for _, tag := range tags {
			file = order.AppendUint16(order.AppendUint16(file, uint16(tag[0])), uint16(tag[1]))
			file = order.AppendUint32(order.AppendUint32(file, uint32(tag[2])), uint32(tag[3]))
		}
		link, start, file = len(file), start+len(page), append(file, 0, 0, 0, 0)
	}
	return file
}

// luminances reads a clip as the analysis does.
func luminances(t *testing.T, r *Reader, err error) (all [][]float64) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
	defer r.Close()
	for frame := new(picture.Frame); ; {
		if err := r.Read(t.Context(), frame); errors.Is(err, io.EOF) {
			return all
		} else if err != nil || frame.Validate() != nil {
			t.Fatal(err, frame.Validate())
		}
		values := make([]float64, frame.Width*frame.Height)
		for i := range values {
			if p := frame.Pix[3*i:]; len(frame.Luminance) == 0 {
				values[i] = (0.114*float64(p[0]) + 0.587*float64(p[1]) + 0.299*float64(p[2])) / 255
			} else {
				values[i] = float64(frame.Luminance[i])
			}
		}
		all = append(all, values)
	}
}

// checkRipple requires the ripple, from about 0 to 1, as a file and as a stream.
func checkRipple(t *testing.T, path string, colour bool, within float64) {
	t.Helper()
	file, err := Open(t.Context(), path)
	stream, err2 := OpenStream(t.Context(), bytes.NewReader(cliptest.Read(t, path)))
	got := slices.Concat(luminances(t, file, err), luminances(t, stream, err2))
	if len(got) != 2*stackFrames {
		t.Fatalf("%d frames", len(got)/2)
	}
	for frame, values := range got {
		for i, value := range values {
			at := func(colour int) float64 { return ripple(frame%stackFrames, i/stackWidth, i%stackWidth, colour) }
			want := at(0)
			if colour {
				want = 0.299*at(0) + 0.587*at(1) + 0.114*at(2)
			}
			if math.Abs(value-want) > within {
				t.Fatalf("frame %d, pixel %d is %.4f, not %.4f", frame, i, value, want)
			}
		}
	}
}

var numberTypes = map[string]func(float64) any{
	"u1": func(v float64) any { return uint8(255*v + 0.5) },
	"u2": func(v float64) any { return uint16(30000.5 + 400*v) },
	"i2": func(v float64) any { return int16(math.Round(1000*v - 700)) },
	"u4": func(v float64) any { return uint32(4e9 * v) },
	"i8": func(v float64) any { return int64(1000*v + 0.5) },
	"f4": func(v float64) any { return float32(1e-7 * v) },
	"f8": func(v float64) any { return 293.1 + v/2 },
}

func TestArraysOfEveryType(t *testing.T) {
	for descr, number := range numberTypes {
		for mark, order := range map[string]binary.ByteOrder{"<": binary.LittleEndian, ">": binary.BigEndian} {
			for _, last := range [][]int{nil, {1}, {3}, {4}} {
				t.Run(fmt.Sprint(mark, descr, last), func(t *testing.T) {
					channels := append(last, 1)[0]
					header := npyHeader(mark+descr, false, append([]int{stackFrames, stackHeight, stackWidth}, last...)...)
					checkRipple(t, write(t, "a.npy", header, slices.Concat(pages(channels, order, number)...)), channels > 1, 0.005)
				})
			}
		}
	}
	mask := slices.Concat(pages(1, binary.LittleEndian, func(v float64) any { return v > 0.5 })...)
	checkRipple(t, write(t, "mask.npy", npyHeader("|b1", false, stackFrames, stackHeight, stackWidth), mask), false, 0.5001)

	var columns []byte
	for i := range stackFrames * stackHeight * stackWidth {
		columns, _ = binary.Append(columns, binary.LittleEndian, ripple(i%stackFrames, i/stackFrames%stackHeight, i/stackFrames/stackHeight, 0))
	}
	checkRipple(t, write(t, "fortran.npy", npyHeader("<f8", true, stackFrames, stackHeight, stackWidth), columns), false, 0.005)
}

func TestTIFFsOfEveryLayout(t *testing.T) {
	for descr, number := range numberTypes {
		for _, channels := range []int{1, 3} {
			bits, format := 8*int(descr[1]-'0'), 1+strings.Index("uif", descr[:1])
			path := write(t, "a.tif", tiffFile(stackWidth, stackHeight, bits, format, "", pages(channels, binary.LittleEndian, number)...))
			layouts := []string{"-c none", "-c lzw -r 4 -B", "-8 -c zip -t -w 16 -l 16"}
			if descr == "u1" {
				layouts = append(layouts, "-p separate")
			}
			for _, layout := range layouts {
				t.Run(fmt.Sprint(descr, channels, layout), func(t *testing.T) {
					copied := filepath.Join(t.TempDir(), "b.tif")
					if output, err := exec.Command("tiffcp", append(strings.Fields(layout), path, copied)...).CombinedOutput(); err != nil {
						t.Fatalf("%v: %s", err, output)
					}
					checkRipple(t, copied, channels > 1, 0.005)
				})
			}
		}
	}

	words := pages(1, binary.BigEndian, func(v float64) any { return uint16(4095*v) << 4 })
	var packed [][]byte
	for _, page := range words {
		var twelve []byte
		for pair := range slices.Chunk(page, 4) {
			twelve = append(twelve, pair[0], pair[1]|pair[2]>>4, pair[2]<<4|pair[3]>>4)
		}
		packed = append(packed, twelve)
	}
	checkRipple(t, write(t, "packed.tif", tiffFile(stackWidth, stackHeight, 12, 1, "", packed...)), false, 0.005)

	large := slices.Concat(pages(1, binary.LittleEndian, numberTypes["u2"])...)
	checkRipple(t, write(t, "imagej.tif", tiffFile(stackWidth, stackHeight, 16, 1, "ImageJ=1.54\nimages=3\nframes=3\n", large)), false, 0.005)
}

func TestDeepVideoKeepsItsDepth(t *testing.T) {
	for format, c := range map[string]struct {
		channels int
		number   func(float64) any
		stored   []string
	}{
		"gray16le": {1, numberTypes["u2"], []string{"-c:v ffv1", "-c:v png -pix_fmt gray16be"}},
		"gray12le": {1, func(v float64) any { return uint16(300.5 + 200*v) }, []string{"-c:v ffv1"}},
		"rgb48le":  {3, func(v float64) any { return uint16(1023*v + 0.5) }, []string{"-c:v ffv1 -pix_fmt gbrp16le"}},
	} {
		source := write(t, "a.raw", pages(c.channels, binary.LittleEndian, c.number)...)
		for _, codec := range c.stored {
			path := cliptest.Make(t, "a.nut", fmt.Sprintf("-f rawvideo -pix_fmt %s -s 38x21 -i %% %s", format, codec), source)
			t.Run(format+codec, func(t *testing.T) { checkRipple(t, path, c.channels > 1, 0.005) })
		}
	}

	// Ten-bit video keeps its black and white, and the steps between 8-bit levels.
	var luma []byte
	for i := range 16 * 16 * 3 {
		luma = binary.LittleEndian.AppendUint16(luma, uint16(64+i%256))
	}
	r, err := Open(t.Context(), cliptest.Make(t, "a.mp4", "-f rawvideo -pix_fmt yuv444p10le -s 16x16 -i % -c:v libx264 -qp 0", write(t, "a.raw", luma)))
	for i, value := range luminances(t, r, err)[0] {
		if math.Abs(value-float64(i)/876) > 1e-6 {
			t.Fatalf("level %d is %v", 64+i, value)
		}
	}
}

func TestStacksThatAreRefusedOrDamaged(t *testing.T) {
	three := pages(1, binary.LittleEndian, numberTypes["u2"])
	tiff := func(description string, pages ...[]byte) []byte {
		return tiffFile(stackWidth, stackHeight, 16, 1, description, pages...)
	}
	whole := tiff("", three...)
	for want, data := range map[string][]byte{
		"0 not a video: the array's shape is [9 24]":       npyHeader("<f4", false, 9, 24),
		"0 not a video: the array's shape is [64 64 3]":    npyHeader("|u1", false, 64, 64, 3),
		"0 not a video: the array's shape is [9 3 64 64]":  npyHeader("|u1", false, 9, 3, 64, 64),
		"0 it has no frames":                               npyHeader("|u1", false, 0, 64, 64),
		"0 the array holds <c8":                            npyHeader("<c8", false, 9, 64, 64),
		"2 damaged: the file is cut short":                 slices.Concat(npyHeader("<u2", false, 3, stackHeight, stackWidth), three[0], three[1], []byte{1}),
		"0 not a video: it is a still picture":             tiff("", three[0]),
		"0 its pages go through channels":                  tiff("ImageJ=1.54\nimages=3\nchannels=3\n", three...),
		"2 damaged: the TIFF is cut short or corrupt":      whole[:len(whole)-60],
		"0 the TIFF is cut short or corrupt: Can not read": whole[:100],
	} {
		if c := readFile(t, write(t, "a", data)); !strings.HasPrefix(fmt.Sprint(len(c.frames), " ", c.err), want) {
			t.Errorf("%d frames and %q; want %s", len(c.frames), c.err, want)
		}
	}
}

func TestSequenceJoinsStacks(t *testing.T) {
	stack := write(t, "a.tif", tiffFile(stackWidth, stackHeight, 32, 3, "", pages(1, binary.LittleEndian, numberTypes["f4"])...))
	r, err := OpenSequence([]string{stack, stack}, 10)
	checkWhole(t, readAll(t, r, err), 2*stackFrames, 0.5)
}

func TestWindowFitsTheFirstThingSeenInTheDark(t *testing.T) {
	const side = 64
	data, random := npyHeader("<f8", false, 3, side, side), rand.New(rand.NewPCG(1, 1))
	for i := range 3 * side * side {
		x, y, lit := float64(i%side-30), float64(i/side%side-30), float64(min(i/(side*side), 1))
		data, _ = binary.Append(data, binary.LittleEndian, 100+random.NormFloat64()+3000*lit*math.Exp(-(x*x+y*y)/30))
	}
	r, err := OpenStream(t.Context(), bytes.NewReader(data))
	for frame, values := range luminances(t, r, err)[1:] {
		if peak := slices.Max(values); math.Abs(peak-1) > 0.1 {
			t.Errorf("frame %d peaks at %v", frame+1, peak)
		}
	}
}

func TestWindowIsSteadyAndNeverClips(t *testing.T) {
	const side, count = 64, 30
	background := func(i int) float64 { return ripple(0, i/side, i%side, 0) }
	noise := func(i int) float64 { return float64(i * 7919 % 5) }
	for name, c := range map[string]struct {
		value      func(frame, i int) float64
		steadyFrom int
	}{
		"hot object": {func(f, i int) float64 {
			return 30000 + 50*background(i) + 2000*float64(min(1, max(0, f/2-i%side)))*float64(i/side/32)
		}, 0},
		"stuck and missing pixels": {func(_, i int) float64 {
			return background(i) + map[int]float64{4000: 1e6, 4001: math.NaN(), 4002: math.Inf(1)}[i]
		}, 0},
		"dark first frame": {func(f, i int) float64 {
			return 100 + noise(i)*float64(1-min(f, 1)) + 3000*background(i)*float64(min(f, 1))
		}, 1},
		"blank first frame": {func(f, i int) float64 { return (5000 + 80*background(i)) * float64(min(f, 1)) }, 1},
		"flash first":       {func(f, i int) float64 { return background(i) * float64(1+999*(1-min(f, 1))) }, 1},
		"fade in":           {func(f, i int) float64 { return 100 + 150*float64(min(f, 20))*background(i) }, 1},
	} {
		data := npyHeader("<f8", false, count, side, side)
		for i := range count * side * side {
			data, _ = binary.Append(data, binary.LittleEndian, c.value(i/(side*side), i%(side*side)))
		}
		r, err := OpenStream(t.Context(), bytes.NewReader(data))
		for frame, values := range luminances(t, r, err)[c.steadyFrom:] {
			for i, value := range values[:side*side/2] { // the upper half shows only the background
				if math.Abs(value-background(i)) > 0.01 {
					t.Fatalf("%s: frame %d has %v for %v", name, frame+c.steadyFrom, value, background(i))
				}
			}
			if mean := stat.Mean(values, nil); math.IsNaN(mean) || name == "hot object" && frame > 1 && (slices.Max(values) < 5 || values[side*32+1] == values[side*32]) {
				t.Fatalf("%s: frame %d has a mean of %v and a peak of %v", name, frame, mean, slices.Max(values))
			}
		}
	}
}
