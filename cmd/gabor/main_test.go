package main

import (
	"encoding/csv"
	"errors"
	"image"
	"image/color"
	"image/jpeg"
	"image/png"
	"io"
	"math"
	"math/rand/v2"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/image/tiff"

	"github.com/kinesix/kinesix/filters/gabor"
	"github.com/kinesix/kinesix/filters/patch"
	"github.com/kinesix/kinesix/filters/texture"
	"github.com/kinesix/kinesix/internal/file/atomicfile"
	"github.com/kinesix/kinesix/internal/testkit/testbin"
	"github.com/kinesix/kinesix/video"
)

func must(t *testing.T, errs ...error) {
	t.Helper()
	if err := errors.Join(errs...); err != nil {
		t.Fatal(err)
	}
}

func read(t *testing.T, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	must(t, err)
	return string(data)
}

// run checks the exit status, and that standard error has each of the phrases.
func run(t *testing.T, status int, command string, phrases ...string) testbin.Outcome {
	t.Helper()
	got := testbin.Run(t, "cmd/gabor", strings.Fields(command)...)
	if got.Status != status || slices.ContainsFunc(phrases, func(p string) bool { return !strings.Contains(got.Stderr, p) }) {
		t.Fatalf("gabor %s: status %d, want %d with %q:\n%s", command, got.Status, status, phrases, got.Stderr)
	}
	return got
}

// speckles has independent pixels with heavy tails, so that ICA should find single pixels.
func speckles(side int) *image.Gray16 {
	img, random := image.NewGray16(image.Rect(0, 0, side, side)), rand.New(rand.NewPCG(1, 1))
	for i := range side * side {
		img.SetGray16(i%side, i/side, color.Gray16{Y: uint16(30000 + 1000*(random.ExpFloat64()-random.ExpFloat64()))})
	}
	return img
}

func savePNG(path string, img image.Image) error {
	return atomicfile.Write(path, nil, func(w io.Writer) error { return png.Encode(w, img) })
}

// workIn moves to a new folder that holds speckles.png.
func workIn(t *testing.T) {
	t.Helper()
	t.Chdir(t.TempDir())
	must(t, savePNG("speckles.png", speckles(100)))
}

func TestLearnReadsEveryFormatAndNamesWhatItSkips(t *testing.T) {
	workIn(t)
	img := speckles(100)
	must(t, os.MkdirAll("in/deeper", 0o755), savePNG("in/deeper/a.PNG", img), savePNG("in/tiny.png", speckles(3)),
		savePNG("in/blank.png", image.NewGray(img.Rect)), os.WriteFile("in/text.jpg", []byte("no picture"), 0o600),
		os.WriteFile("in/cut.png", []byte(read(t, "speckles.png")[:999]), 0o600), os.WriteFile("in/notes.txt", nil, 0o600),
		os.WriteFile("in/short.iml", img.Pix, 0o600), os.WriteFile("in/b.imc", speckles(1300).Pix[:2*1536*1024], 0o600),
		atomicfile.Write("in/c.tif", nil, func(w io.Writer) error { return tiff.Encode(w, img, nil) }),
		atomicfile.Write("in/d.jpg", nil, func(w io.Writer) error { return jpeg.Encode(w, img, nil) }))
	clip, err := video.Create("in/e.mp4", 64, 64, 2)
	must(t, err)
	frame := image.NewRGBA(image.Rect(0, 0, 64, 64))
	for range 6 { // the first is blank
		must(t, clip.Write(frame))
		copy(frame.Pix, img.Pix)
	}
	must(t, clip.Close())

	run(t, 1, "learn in missing.png --size 4 --patches 5000 --choice random --out f.npy", "in 6 pictures", "converged after", "6 of 11 files",
		`blank.png": skipped: the picture is blank`, `tiny.png": skipped: the picture is 3x3`, `text.jpg": skipped`,
		`cut.png": skipped`, `short.iml": skipped`, `missing.png": skipped: no such file`)
	if filters, err := gabor.Load("f.npy"); err != nil || filters.Len() != 16 {
		t.Error(filters, err)
	}
}

func TestLearnFindsIndependentPixelsAndOwnsUpToStoppingShort(t *testing.T) {
	workIn(t)
	const learn = "learn speckles.png --size 4 --choice random --solver natural --tolerance 1e-4 --out f.npy"
	run(t, 1, learn+" --iterations 1", "not converged", "--resume")
	run(t, 2, learn+" --resume --blur", "other pictures or settings")
	run(t, 0, learn+" --resume", "converged after")
	filters, err := gabor.Load("f.npy")
	must(t, err)
	for i := range filters.Len() {
		sorted := slices.SortedFunc(slices.Values(filters.At(i)), func(a, b float32) int { return int(math.Copysign(1, float64(b*b-a*a))) })
		if !(math.Abs(float64(sorted[1]/sorted[0])) <= 0.1) {
			t.Errorf("filter %d is not one pixel: %v", i, filters.At(i))
		}
	}
	if _, err := os.Stat("f.npy.checkpoint"); err == nil {
		t.Error("the checkpoint is still there")
	}
	converged := read(t, "f.npy")
	run(t, 1, learn+" --iterations 1 --tolerance 1e-9", "f.partial.npy has the filters so far")
	if read(t, "f.npy") != converged {
		t.Error("an unfinished run replaced the filters")
	}
}

// interrupt stops a run of gabor learn part of the way through its rounds.
func interrupt(t *testing.T, args string) {
	t.Helper()
	for attempt := range 50 { // the signal can come too early or too late, so try many delays
		cmd := exec.CommandContext(t.Context(), testbin.Path(t, "cmd/gabor"), strings.Fields(args)...)
		stderr, err := cmd.StderrPipe()
		must(t, err, cmd.Start())
		_, err = stderr.Read(make([]byte, 1000)) // it has its patches
		time.Sleep(30 * time.Millisecond << (attempt % 6))
		must(t, err, cmd.Process.Signal(os.Interrupt))
		said, err := io.ReadAll(stderr)
		must(t, err)
		if cmd.Wait() != nil && regexp.MustCompile(`interrupted after [1-9]\d* rounds and 0 iterations; add --resume`).Match(said) {
			return
		}
	}
	t.Fatal("no run was interrupted in its rounds")
}

func TestAnInterruptedRunEndsLikeAWholeOne(t *testing.T) {
	workIn(t)
	const learn = "learn speckles.png --size 4 --rounds 100 --out "
	interrupt(t, learn+"parts.npy")
	checkpoint, err := gabor.LoadCheckpoint("parts.npy.checkpoint")
	if err != nil || checkpoint.Rounds == 0 {
		t.Fatalf("checkpoint %v, %v", checkpoint, err)
	}
	run(t, 0, learn+"parts.npy --resume", "converged after 100 rounds")
	run(t, 0, learn+"whole.npy")
	if read(t, "parts.npy") != read(t, "whole.npy") {
		t.Error("the filters differ")
	}
}

func TestAlbumKeepsAnEvenSampleWithinItsRoom(t *testing.T) {
	a, early := newAlbum(200*2*10, 1), 0
	for i := range 2000 {
		a.add(&patch.Image{Pix: make([]uint16, 10), Width: i})
	}
	for _, m := range a.images() {
		early += 1 - m.Width/1000
	}
	if len(a.images()) != 200 || early < 75 || early > 125 {
		t.Errorf("kept %d, of which %d from the first half", len(a.images()), early)
	}
}

// saveThree writes a Gabor, a double-Gabor and a filter of NaNs.
func saveThree(t *testing.T) {
	t.Helper()
	single := gabor.Params{A: 1, X: 10, Y: 10, Theta: 1, GammaX: 0.5, GammaY: 0.4, KX: 1.5}
	double := single
	double.KY = 1
	values := slices.Concat(single.Render(21), double.Render(21), gabor.Params{A: math.NaN()}.Render(21))
	must(t, gabor.Filters{Size: 21, Values: values}.Save("f.npy"))
}

func TestFitReportEnergyAndPick(t *testing.T) {
	workIn(t)
	saveThree(t)
	run(t, 0, "fit f.npy --out fits.csv", "1 gabor, 1 double-gabor, 1 none")
	table := read(t, "fits.csv")
	rows, err := csv.NewReader(strings.NewReader(table)).ReadAll()
	must(t, err)
	for i, want := range []string{"class", "gabor", "double-gabor", "none"} {
		if rows[i][1] != want || strings.Contains(table, "NaN") {
			t.Errorf("row %d is %v", i, rows[i])
		}
	}
	if run(t, 0, "fit f.npy").Stdout != table {
		t.Error("standard output has another table")
	}

	must(t, gabor.Filters{Size: 4, Values: make([]float32, 16)}.Save("<b>.npy"))
	run(t, 0, "report f.npy <b>.npy --image speckles.png --out r.html")
	if page := read(t, "r.html"); strings.Count(page, "<img") != 33 || strings.Contains(page, "<b>") {
		t.Errorf("%d pictures; markup from a name: %t", strings.Count(page, "<img"), strings.Contains(page, "<b>"))
	}

	run(t, 0, "energy f.npy speckles.png --out e.png", "using filters [0 1]")
	if config, err := png.DecodeConfig(strings.NewReader(read(t, "e.png"))); err != nil || config.Width != 308 || config.Height != 100 {
		t.Error(config, err)
	}
	run(t, 0, "energy f.npy speckles.png --filter 1,0,1 --crop 5,5,50,50 --out e.npy")
	if maps, err := gabor.Load("e.npy"); err != nil || maps.Size != 30 || !slices.Equal(maps.At(0), maps.At(2)) || slices.Equal(maps.At(0), maps.At(1)) {
		t.Error(maps.Size, err)
	}

	run(t, 0, "pick f.npy --gabors 1 --doubles 1 --out bank.npy")
	if bank, err := texture.Load("bank.npy"); err != nil || bank.Len() != 2 {
		t.Error(err)
	}
}

func TestRefusals(t *testing.T) {
	workIn(t)
	saveThree(t)
	run(t, 1, "learn speckles.png --out o.npy", "found 6399 centred patches, and at least 8820")
	run(t, 2, "learn speckles.png --out speckles.png", "also an input")
	run(t, 2, "learn speckles.png --size 65 --out o.npy", "from 4 to 64")
	run(t, 1, "learn speckles.png --out nowhere/o.npy", "cannot write")
	run(t, 2, "fit f.npy --out f.npy", "also an input")
	run(t, 1, "fit speckles.png --out o.csv", "not a .npy")
	run(t, 1, "pick f.npy --out o.npy", "--gabors 1 --doubles 1")
	run(t, 2, "energy f.npy speckles.png --filter 3 --out o.png", "no filter 3")
	run(t, 2, "energy f.npy speckles.png --crop 90,0,30,30 --out o.png", "not within")
	run(t, 1, "energy f.npy speckles.png --crop 0,0,20,30 --out o.png", "too small")
	if left, err := os.ReadDir("."); err != nil || len(left) != 2 {
		t.Error(left, err)
	}
}
