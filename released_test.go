package kinesix_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/kinesix/kinesix/feed"
	"github.com/kinesix/kinesix/internal/testkit/cliptest"
	"github.com/kinesix/kinesix/internal/testkit/feedtest"
	"github.com/kinesix/kinesix/internal/testkit/testbin"
)

// released returns the path of something that version 0.1.0 stored.
func released(name string) string { return filepath.Join("testdata", "0.1.0", name) }

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func succeed(t *testing.T, program string, args ...string) testbin.Outcome {
	t.Helper()
	got := testbin.Run(t, "cmd/"+program, args...)
	if got.Status != 0 {
		t.Fatalf("%s %v: status %d\n%s", program, args, got.Status, got.Stderr)
	}
	return got
}

func TestReleasedStoreKeepsItsClipsPlacesAndQueue(t *testing.T) {
	must(t, os.CopyFS(string(feedtest.Embedded(t)), os.DirFS(released("store"))))

	all := feedtest.Lines(t, succeed(t, "reduce", "tail", "--no-follow").Stdout)
	feedtest.CheckWhole(t, all, 2)

	rest := feedtest.Lines(t, succeed(t, "reduce", "tail", "--no-follow", "--durable", "log").Stdout)
	feedtest.CheckWhole(t, rest, 1)
	if rest[0].Source != "right" {
		t.Errorf("the subscriber had read left, and was given %s", rest[0].Source)
	}

	if listing := succeed(t, "ingest", "queue"); !strings.Contains(listing.Stderr, "1 queued") {
		t.Errorf("the queue lost its clip:\n%s%s", listing.Stdout, listing.Stderr)
	}
}

// releasedFolder returns a copy of the released folder of results and its clip, with
// the path and the times that the receipt records, which git does not keep.
func releasedFolder(t *testing.T) (folder, clip string) {
	folder = t.TempDir() + "/"
	must(t, os.CopyFS(folder, os.DirFS(released("done"))))
	clip = cliptest.Write(t, filepath.Join(t.TempDir(), "left.mp4"), cliptest.Read(t, released("left.mp4")))

	path := filepath.Join(folder, ".kinesix", "left.csv.json")
	text := strings.Replace(string(cliptest.Read(t, path)), "/tmp/clips/left.mp4", clip, 1)
	cliptest.Write(t, path, []byte(text))
	var receipt struct {
		Input, Output struct {
			Modified int64 `json:"modified_ns"`
		}
	}
	must(t, json.Unmarshal([]byte(text), &receipt))
	must(t, os.Chtimes(clip, time.Time{}, time.Unix(0, receipt.Input.Modified)))
	must(t, os.Chtimes(folder+"left.csv", time.Time{}, time.Unix(0, receipt.Output.Modified)))
	return folder, clip
}

func TestReleasedResultIsComputedAgainUnderItsName(t *testing.T) {
	folder, clip := releasedFolder(t)
	for _, computed := range []bool{true, false} {
		got := succeed(t, "ingest", clip, "--samples", "2", "--out", folder, "--format", "csv", "--resume")
		if strings.Contains(got.Stderr, "4 frames") != computed {
			t.Errorf("computed should be %t:\n%s", computed, got.Stderr)
		}
	}
	if saved, _ := filepath.Glob(folder + "*.csv"); len(saved) != 1 || filepath.Base(saved[0]) != "left.csv" {
		t.Errorf("the folder holds %v", saved)
	}
}

func TestReleasedChannelsGiveTheReleasedFeatures(t *testing.T) {
	out := filepath.Join(t.TempDir(), "laguerre.npy")
	succeed(t, "reduce", "apply", released("channels.jsonl"), "--bank", "laguerre", "--out", out)
	const values = 6 * 6 * 4 // bytes: six samples of six features
	got, want := cliptest.Read(t, out), cliptest.Read(t, released("laguerre.npy"))
	if string(got[len(got)-values:]) != string(want[len(want)-values:]) {
		t.Error("the features differ")
	}
}

func TestReleasedFramesGiveASpeed(t *testing.T) {
	frame := feedtest.Lines(t, string(cliptest.Read(t, released("channels.jsonl"))))[2]
	if speed, err := frame.Speed(frame.Samples[0]); err != nil || !(speed > 0) {
		t.Errorf("speed %v, error %v", speed, err)
	}
}

func TestReleasedBankAndFiltersAreAccepted(t *testing.T) {
	got := succeed(t, "ingest", released("left.mp4"), "--bank", released("bank.json"), "--texture-bank", released("filters.npy"), "--out", "-")
	frame := feedtest.Lines(t, got.Stdout)[2]
	if frame.Type != feed.TypeFrame || !strings.HasPrefix(frame.Bank, "bank@") {
		t.Fatalf("got a %s of bank %s", frame.Type, frame.Bank)
	}
	if sample := frame.Samples[0]; len(sample.Features) != 6 || len(sample.Texture) != 2 {
		t.Errorf("%d features and %d energies, want 6 and 2", len(sample.Features), len(sample.Texture))
	}
}
