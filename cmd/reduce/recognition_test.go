package main

import (
	"encoding/csv"
	"encoding/json"
	"fmt"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/kinesix/kinesix/internal/file/npy"
	"github.com/kinesix/kinesix/internal/testkit/feedtest"
	"github.com/kinesix/kinesix/internal/testkit/scene"
	"github.com/kinesix/kinesix/internal/testkit/scene/clip"
	"github.com/kinesix/kinesix/internal/testkit/testbin"
)

// ball films one that goes left or right. Each take looks different.
func (w workplace) ball(name, way string, take int, seconds float64) {
	path, speed := filepath.Join(w.dir, name), map[string]float64{"left": -0.8, "right": 0.8}[way]/seconds
	w.must(os.MkdirAll(filepath.Dir(path), 0o755))
	w.must(clip.Write(path, scene.Scene{Width: 96, Height: 72, Rate: 30, Frames: int(30 * seconds), Layers: []scene.Layer{
		{Paint: scene.Mottled(uint64(take), scene.Grey(0.45), 0.5)},
		{Paint: scene.Mottled(uint64(take+100), scene.Colour{0.8, 0.5, 0.3}, 1), Radius: 0.14 + 0.02*float64(take), Path: scene.Drift(-speed*seconds/2, 0.04*float64(take-2), speed, 0)},
	}}))
}

// labelledClips writes three takes of each way, as clips/left/1.mp4 and so on.
func (w workplace) labelledClips() {
	for take := 1; take <= 3; take++ {
		for _, way := range []string{"left", "right"} {
			w.ball(fmt.Sprintf("clips/%s/%d.mp4", way, take), way, take, 1)
		}
	}
}

// columns returns some columns of a CSV table, a row to a line.
func (w workplace) columns(text string, names ...string) string {
	w.Helper()
	rows, err := csv.NewReader(strings.NewReader(text)).ReadAll()
	w.must(err)
	var lines []string
	for _, row := range rows[1:] {
		var cells []string
		for _, name := range names {
			cells = append(cells, row[slices.Index(rows[0], name)])
		}
		lines = append(lines, strings.Join(cells, " "))
	}
	return strings.Join(lines, "\n")
}

func (w workplace) contains(text string, parts ...string) {
	w.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			w.Errorf("%q is not in:\n%.2000s", part, text)
		}
	}
}

func TestTheWalkThroughOfRecognition(t *testing.T) {
	w := newWorkplace(t)
	w.labelledClips()
	w.ball("new.mp4", "right", 5, 1.2)
	page, err := os.ReadFile("../../docs/recognition.md")
	w.must(err)
	var printed string
	for line := range strings.Lines(string(regexp.MustCompile("(?s)```sh\n(.*?)```").FindSubmatch(page)[1])) {
		command, _, _ := strings.Cut(line, "#")
		printed += w.run(0, command).Stdout
	}
	w.contains(printed, "Cross-validated accuracy: 100.0% of 6 (chance: 50.0%), holding out whole clips", "source,path,label,score", "new,new.mp4,right,0.")
	w.contains(w.read("report.html"), "Confusion matrix", "No answer was wrong")
	w.contains(w.read("model.json"), `"features.parquet"`, `"context_bank": "context@`)
}

func TestRecognitionFromEveryFormat(t *testing.T) {
	w := newWorkplace(t)
	w.labelledClips()
	w.must(os.WriteFile(filepath.Join(w.dir, "labels.csv"), []byte("\ufeffPath;Label;Group\r\n"+
		`clips\left\1.mp4; =left;ann`+"\r\nclips/left/2.mp4;=left;bo\r\nclips/right/1.mp4;<b>right;ann\r\nclips/right/2.mp4;<b>right;bo\r\nclips/up/9.mp4;up;bo\r\n"), 0o666))
	var answers []string
	for _, file := range []string{"a.jsonl", "a.parquet", "a.csv"} {
		w.run(0, "ingest clips --context --out "+file)
		got := w.run(0, "reduce train --labels labels.csv --out model.json --report report.html "+file)
		w.contains(got.Stdout, "100.0% of 4", "whole groups in 2 folds")
		w.contains(got.Stderr, "clips/up/9.mp4 has a label, but is not in the input")
		answers = append(answers, w.columns(w.run(0, "reduce classify --all-scores --model model.json "+file).Stdout, "source", "label", "score", "score_=left", "start", "end"))
	}
	if answers[0] != answers[1] || answers[0] != answers[2] {
		t.Errorf("the formats differ:\n%s", strings.Join(answers, "\n\n"))
	}
	w.contains(answers[0], "left-3 '=left 0.", "right-3 <b>right 0.")
	if strings.Contains(w.read("report.html"), "<b>") {
		t.Error("a label became markup")
	}
	w.contains(w.run(1, "reduce train a.csv --out none.json").Stderr, "CSV has no paths")

	w.run(0, "ingest clips/left/1.mp4 --out plain.parquet")
	w.contains(w.run(1, "reduce classify plain.parquet --model model.json").Stderr, "clips/left/1.mp4", "run ingest with --context")
	w.contains(w.run(1, "reduce embed a.parquet plain.parquet --out mixed.npy").Stderr, "they have no context")
	w.contains(w.run(2, "reduce classify a.csv --model labels.csv").Stderr, "not a model")

	// A table that gains context part of the way down keeps its earlier rows without it.
	w.run(0, "reduce apply --bank orthonormal --out mixed.csv", w.withChannels("--out", "1.jsonl"), w.withChannels("--context", "--out", "2.jsonl"))
	if banks := strings.Split(w.columns(w.read("mixed.csv"), "context_bank", "context_96"), "\n"); banks[0] != " " || !strings.HasPrefix(banks[len(banks)-1], "context@") {
		t.Errorf("the rows go from %q to %q", banks[0], banks[len(banks)-1])
	}
}

func (w workplace) withChannels(flags ...string) (out string) {
	w.run(0, "ingest clips/left/1.mp4 --channels", flags...)
	return flags[len(flags)-1]
}

func TestEmbed(t *testing.T) {
	w := newWorkplace(t)
	w.ball("long.mp4", "left", 1, 3)
	w.run(0, "ingest long.mp4 --out long.parquet")
	w.run(0, "reduce embed long.parquet --window 1 --out vectors.npy")
	if got := w.columns(w.read("vectors.rows.csv"), "path", "start", "end"); got != "long.mp4 0 1\nlong.mp4 1 2\nlong.mp4 2 3" {
		t.Errorf("the rows are\n%s", got)
	}
	array, err := npy.NewReader(strings.NewReader(w.read("vectors.npy")))
	w.must(err)
	first := make([]float32, array.Shape[1])
	_, err = array.Read(first)
	w.must(err)
	table := w.run(0, "reduce embed long.parquet --window 1 --out -").Stdout
	last, err := strconv.ParseFloat(strings.Fields(w.columns(table, fmt.Sprint("vector_", len(first))))[0], 32)
	if array.Shape[0] != 3 || err != nil || math.Abs(last-float64(first[len(first)-1])) > 1e-7 {
		t.Errorf("the array has shape %v, and %g where the table has %g", array.Shape, first[len(first)-1], last)
	}
	w.run(2, "reduce embed long.parquet --out vectors.txt")
}

func TestTrainAndClassifyOnNATS(t *testing.T) {
	w := newWorkplace(t)
	url := feedtest.StartServer(t).URL
	w.labelledClips()
	w.run(0, "ingest submit clips --context --nats "+url)
	w.run(0, "ingest work --root . --until-empty --nats "+url)
	w.contains(w.run(0, "reduce train --out model.json --nats "+url).Stdout, "100.0% of 6")

	labels, err := feedtest.Connect(t, url).SubscribeSync("kinesix.labels.*")
	w.must(err)
	var shards []*feedtest.Process
	for _, shard := range []string{"0/2", "1/2"} {
		shards = append(shards, feedtest.Start(t, exec.Command(testbin.Path(t, "cmd/reduce"), "classify", "--model", filepath.Join(w.dir, "model.json"), "--shard", shard, "--nats", url)))
	}
	sources := map[string]bool{}
	for range 6 {
		msg, err := labels.NextMsg(feedtest.Deadline)
		w.must(err)
		var label struct{ Source, Label string }
		w.must(json.Unmarshal(msg.Data, &label))
		if sources[label.Source] || !strings.HasPrefix(label.Source, label.Label) || msg.Subject != "kinesix.labels."+label.Source {
			t.Errorf("%s: %s", msg.Subject, msg.Data)
		}
		sources[label.Source] = true
	}
	for _, shard := range shards {
		if shard.WaitForLog("Labelling"); shard.Interrupt() != 0 {
			t.Error("Ctrl-C is not a clean stop")
		}
	}

	w.ball("new.mp4", "left", 5, 1)
	w.run(0, "ingest new.mp4 --context --nats "+url)
	var resumed []string
	for _, shard := range []string{"0/2", "1/2"} {
		resumed = append(resumed, w.columns(w.run(0, "reduce classify --model model.json --no-follow --nats "+url, "--shard", shard).Stdout, "path", "label"))
	}
	if got := strings.Join(resumed, ""); got != "new.mp4 left" {
		t.Errorf("after the restart, the answers are %q", got)
	}
	for range 2 {
		w.run(0, "reduce classify --model model.json --no-follow --out all.csv --nats "+url)
		if rows := strings.Count(w.read("all.csv"), "\n") - 1; rows != 7 {
			t.Errorf("a file has %d of the 7 clips", rows)
		}
	}
}
