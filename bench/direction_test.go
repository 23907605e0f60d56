package bench

import (
	"bytes"
	"context"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"image"
	"image/png"
	"math"
	"math/cmplx"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"gonum.org/v1/gonum/stat"

	"github.com/kinesix/kinesix/configs"
	"github.com/kinesix/kinesix/feed"
	"github.com/kinesix/kinesix/internal/testkit/scene"
	"github.com/kinesix/kinesix/internal/testkit/testbin"
	"github.com/kinesix/kinesix/picture"
	"github.com/kinesix/kinesix/pipeline"
	"github.com/kinesix/kinesix/video"
)

// trial is two pictures, and the true motion at a point if it is to be scored.
// Motion is a complex number of pixels: rightward, plus i times upward.
type trial struct {
	before, after string
	truth         func(x, y int) (motion complex128, scored bool)
}

// BenchmarkDirection scores the motion read from the orthonormal features, the samples'
// velocity, and optical flow at the same points.
func BenchmarkDirection(b *testing.B) {
	b.Run("discs", func(b *testing.B) { score(b, 10, discs(b, 0)...) })
	b.Run("discs-in-a-pan", func(b *testing.B) { score(b, 10, discs(b, 3)...) })
	for _, name := range []string{"Hydrangea", "RubberWhale", "Venus"} {
		b.Run(name, func(b *testing.B) { score(b, 1000, middlebury(b, testbin.Data(b, "flow", name))) })
	}
}

// discs cuts a disc from one real picture and moves it, by 1 to 16 pixels, over
// another that drifts by up to pan pixels each way. The camera is noisy.
func discs(b *testing.B, pan float64) (trials []trial) {
	const width, height = 640, 480
	paints, dir, random := stills(b), b.TempDir(), rand.New(rand.NewPCG(1, uint64(pan)))
	between := func(low, high float64) float64 { return low + (high-low)*random.Float64() }
	for i := range 200 {
		pick, x, y, radius := random.Perm(len(paints)), between(-190, 190), between(-110, 110), between(30, 110)
		motion := cmplx.Rect(math.Exp2(between(0, 4)), between(0, 2*math.Pi))
		s := scene.Scene{Width: width, Height: height, Rate: 1, Layers: []scene.Layer{
			{Paint: paints[pick[0]], Path: scene.Drift(0, 0, between(-pan, pan)/height, between(-pan, pan)/height)},
			{Paint: paints[pick[1]], Path: scene.Drift(x/height, y/height, real(motion)/height, imag(motion)/height), Radius: radius / height},
		}}
		save := func(index int) string {
			var frame picture.Frame
			s.Render(&frame, index)
			for i := 0; i < len(frame.Pix); i += 3 {
				noise := 2*random.NormFloat64() + 0.5
				for j, value := range frame.Pix[i : i+3] {
					frame.Pix[i+j] = byte(min(max(float64(value)+noise, 0), 255))
				}
			}
			canvas, encoded := image.NewRGBA(image.Rect(0, 0, width, height)), new(bytes.Buffer)
			frame.Upright(canvas)
			must(b, (&png.Encoder{CompressionLevel: png.NoCompression}).Encode(encoded, canvas))
			path := filepath.Join(dir, fmt.Sprint(i, "-", index, ".png"))
			must(b, os.WriteFile(path, encoded.Bytes(), 0o600))
			return path
		}
		centre := complex(width/2+x, height/2-y) + cmplx.Conj(motion)/2
		trials = append(trials, trial{save(0), save(1), func(x, y int) (complex128, bool) {
			return motion, cmplx.Abs(complex(float64(x), float64(y))-centre) <= radius+8
		}})
	}
	return trials
}

// stills returns a picture from each real clip.
func stills(b *testing.B) (paints []scene.Paint) {
	paths, err := filepath.Glob(filepath.Join(testbin.Data(b, "clips"), "*.mp4"))
	must(b, err)
	for _, path := range paths {
		reader, err := video.Open(b.Context(), path)
		must(b, err)
		var frame picture.Frame
		for range 40 {
			must(b, reader.Read(b.Context(), &frame))
		}
		must(b, reader.Close())
		paints = append(paints, func(x, y float64) (c scene.Colour) {
			u := min(max(x*0.75+0.5, 0), 0.9999) * float64(frame.Width-1)
			v := min(max(0.5-y, 0), 0.9999) * float64(frame.Height-1)
			fu, fv := u-math.Floor(u), v-math.Floor(v)
			for corner, weight := range [4]float64{(1 - fu) * (1 - fv), fu * (1 - fv), (1 - fu) * fv, fu * fv} {
				for i, value := range frame.Pix[3*((int(v)+corner/2)*frame.Width+int(u)+corner%2):][:3] {
					c[2-i] += weight * float64(value) / 255
				}
			}
			return c
		})
	}
	return paints
}

func middlebury(b *testing.B, dir string) trial {
	flo, err := os.ReadFile(filepath.Join(dir, "flow10.flo"))
	must(b, err)
	word := func(i int) uint32 { return binary.LittleEndian.Uint32(flo[4*i:]) }
	return trial{filepath.Join(dir, "frame10.png"), filepath.Join(dir, "frame11.png"), func(x, y int) (complex128, bool) {
		at := 3 + 2*(y*int(word(1))+x)
		motion := complex(float64(math.Float32frombits(word(at))), -float64(math.Float32frombits(word(at+1))))
		return motion, cmplx.Abs(motion) < 1e9
	}}
}

func score(b *testing.B, samples int, trials ...trial) {
	config := configs.Default()
	config.Samples = samples
	p, err := pipeline.New(pipeline.Options{Config: config})
	must(b, err)

	var truths, ours, velocities []complex128
	var questions bytes.Buffer
	for _, t := range trials {
		points := [][2]int{}
		open := func(context.Context) (pipeline.Source, error) {
			return video.OpenSequence([]string{t.before, t.after}, 30)
		}
		must(b, p.Run(b.Context(), pipeline.Job{Open: open}, pipeline.SinkFunc(func(_ context.Context, m *feed.Message) error {
			for _, s := range m.Samples {
				if truth, scored := t.truth(int(s.X), int(s.Y)); scored {
					y := s.Features
					truths, ours = append(truths, truth), append(ours, complex128(complex(y[2]-y[3], y[2]+y[3])))
					velocities = append(velocities, complex128(complex(s.VX, -s.VY)))
					points = append(points, [2]int{int(s.X), int(s.Y)})
				}
			}
			return nil
		})).Err)
		must(b, json.NewEncoder(&questions).Encode([]any{t.before, t.after, points}))
	}

	figures := medians{"scored-share": {float64(len(truths)) / float64(samples*len(trials))}}
	compare := func(prefix string, measured []complex128) {
		var near float64
		var speeds, trueSpeeds []float64
		for i, motion := range measured {
			degrees := math.Abs(cmplx.Phase(motion*cmplx.Conj(truths[i]))) * 180 / math.Pi
			if figures.add(prefix+"median-degrees", degrees); degrees < 45 {
				near++
			}
			speeds, trueSpeeds = append(speeds, cmplx.Abs(motion)), append(trueSpeeds, cmplx.Abs(truths[i]))
		}
		figures.add(prefix+"within-45", near/float64(len(measured)))
		figures.add(prefix+"speed-r", stat.Correlation(speeds, trueSpeeds, nil))
	}
	compare("", ours)
	compare("velocity-", velocities)
	if peer := disPeer(b, "flow"); peer != nil {
		var theirs []complex128
		peer.Stdin = &questions
		for line := range strings.Lines(testbin.Finish(b, peer).Stdout) {
			var flows [][2]float64
			must(b, json.Unmarshal([]byte(line), &flows))
			for _, flow := range flows {
				theirs = append(theirs, complex(flow[0], -flow[1]))
			}
		}
		compare("DIS-", theirs)
	}
	figures.report(b)
}
