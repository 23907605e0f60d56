package kinesix_test

import (
	"cmp"
	"encoding/csv"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/kinesix/kinesix/internal/testkit/cliptest"
	"github.com/kinesix/kinesix/internal/testkit/feedtest"
	"github.com/kinesix/kinesix/internal/testkit/testbin"
)

// film writes a small clip with this many frames.
func film(t *testing.T, path string, frames int) string {
	t.Helper()
	must(t, os.MkdirAll(filepath.Dir(path), 0o777))
	made := cliptest.Make(t, "clip.ts", fmt.Sprintf("-f lavfi -i testsrc2=size=96x64:rate=10 -frames:v %d %s", frames, cliptest.H264))
	return cliptest.Write(t, path, cliptest.Read(t, made))
}

func holdsFiles(t *testing.T, folder string, want ...string) {
	t.Helper()
	entries, err := os.ReadDir(folder)
	must(t, err)
	var got []string
	for _, entry := range entries {
		if entry.Name() != ".kinesix" {
			got = append(got, entry.Name())
		}
	}
	if slices.Sort(want); !slices.Equal(got, want) {
		t.Errorf("the folder holds %q, want %q", got, want)
	}
}

func TestAnInputKeepsItsNameInAFolder(t *testing.T) {
	for _, format := range []string{"jsonl", "csv", "parquet"} {
		t.Run(format, func(t *testing.T) {
			t.Parallel()
			root := t.TempDir()
			week, done := root+"/week", root+"/done/"
			ingest := func(computed int, args ...string) {
				t.Helper()
				said := succeed(t, "ingest", append(args, "--out", done, "--format", format)...).Stderr
				if got := strings.Count(said, ".ts: 5 frames"); got != computed {
					t.Errorf("%v computed %d clips, want %d:\n%s", args, got, computed, said)
				}
			}
			film(t, week+"/mon/cam.ts", 5)
			film(t, week+"/mon/caf\xe9.ts", 5)
			ingest(2, week+"/mon")
			monday := cliptest.Read(t, done+"cam."+format)

			film(t, week+"/tue/cam.ts", 5)
			ingest(1, week+"/tue")
			ingest(0, week, "--resume")
			must(t, os.Rename(week, root+"/moved"))
			film(t, root+"/moved/wed/cam.ts", 5)
			ingest(1, root+"/moved", "--resume")
			ingest(1, root+"/moved/tue", "--resume", "--seed", "2")

			holdsFiles(t, done, "caf_."+format, "cam."+format, "tue-cam."+format, "wed-cam."+format)
			if string(cliptest.Read(t, done+"cam."+format)) != string(monday) {
				t.Error("Monday's result has changed")
			}
		})
	}
}

func TestReleasedReceiptsStillOwnTheirNames(t *testing.T) {
	folder, _ := releasedFolder(t)
	succeed(t, "ingest", film(t, t.TempDir()+"/other/left.ts", 3), "--out", folder, "--format", "csv")
	holdsFiles(t, folder, "left.csv", "other-left.csv")
}

// interruptRepeatedly stops ingest in the middle of a clip, with several signals at once as timeout does.
func interruptRepeatedly(t *testing.T, pipe, clip string, args ...string) testbin.Outcome {
	t.Helper()
	must(t, syscall.Mkfifo(pipe, 0o600))
	cmd := exec.CommandContext(t.Context(), testbin.Path(t, "cmd/ingest"), append(args, pipe)...)
	data, ingest := cliptest.Read(t, clip), feedtest.Start(t, cmd)
	go func() {
		w, err := os.OpenFile(pipe, os.O_WRONLY, 0)
		if err != nil {
			t.Error(err)
			return
		}
		defer w.Close()
		_, _ = w.Write(data) // it returns once most has been read
		for range 3 {
			_ = cmd.Process.Signal(syscall.SIGTERM)
			time.Sleep(time.Millisecond)
		}
		<-t.Context().Done()
	}()
	status := ingest.Wait()
	return testbin.Outcome{Stdout: ingest.Stdout.String(), Stderr: ingest.Stderr.String(), Status: status}
}

func TestAnInterruptedRunKeepsTheCompleteFile(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	long := film(t, dir+"/long.ts", 1500)
	whole := cliptest.Write(t, dir+"/all.jsonl", []byte("an earlier result"))
	got := interruptRepeatedly(t, dir+"/pipe", long, "--out", whole)
	if got.Status != 1 || !strings.Contains(got.Stderr, "all.partial.jsonl") || string(cliptest.Read(t, whole)) != "an earlier result" {
		t.Fatalf("status %d:\n%s", got.Status, got.Stderr)
	}
	part := feedtest.Lines(t, string(cliptest.Read(t, dir+"/all.partial.jsonl")))
	if end := part[len(part)-1]; end.Status != "interrupted" || end.Frames == 0 {
		t.Errorf("the part ends with %+v", end)
	}
}

func TestATimeSeriesIsTheSameFromEveryStore(t *testing.T) {
	feedtest.Embedded(t)
	dir := t.TempDir()
	clip := film(t, dir+"/a.ts", 25)
	succeed(t, "ingest", clip)
	succeed(t, "ingest", clip, "--channels", "--out", dir+"/a.jsonl")
	withoutRun := func(program string, args ...string) (rows [][]string) {
		rows, err := csv.NewReader(strings.NewReader(succeed(t, program, args...).Stdout)).ReadAll()
		must(t, err)
		for _, row := range rows {
			row[2] = ""
		}
		return rows
	}
	for flag, count := range map[string]int{"--rows=frames": 25, "--every=0.75": 4} {
		want := withoutRun("ingest", clip, flag, "--out", "-")
		if len(want) != 1+count {
			t.Errorf("%s gives %d rows, want %d", flag, len(want)-1, count)
		}
		for _, args := range [][]string{{"tail", "--no-follow"}, {"apply"}, {"apply", dir + "/a.jsonl", "--bank", "orthonormal"}} {
			if got := withoutRun("reduce", append(args, flag)...); !slices.EqualFunc(got, want, slices.Equal) {
				t.Errorf("reduce %v %s:\n%v\nwant\n%v", args, flag, got, want)
			}
		}
	}
}

// TestPythonReadsAWholeFolder uses the Python that KINESIX_PYTHON names, and skips each
// library that it lacks. Debian 12 has none of them with Parquet.
func TestPythonReadsAWholeFolder(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	film(t, dir+"/clips/0 still.ts", 1) // which has no samples
	for _, name := range []string{"_DSC0001", "DSC0001", "(1) walk"} {
		film(t, dir+"/clips/"+name+".ts", 3)
	}
	succeed(t, "ingest", dir+"/clips", "--channels", "--out", dir+"/done/", "--format", "parquet")
	must(t, filepath.WalkDir(dir+"/done", func(path string, entry os.DirEntry, err error) error {
		if name := filepath.Base(path); err == nil && !entry.IsDir() && (filepath.Ext(name) != ".parquet" || strings.ContainsAny(name[:1], "._")) {
			t.Errorf("%s would be passed over, or stop polars", name)
		}
		return err
	}))
	python := cmp.Or(os.Getenv("KINESIX_PYTHON"), "/usr/bin/python3")
	for modules, read := range map[string]string{
		"pandas, pyarrow": "pandas.read_parquet(folder)",
		"polars":          "polars.read_parquet(folder)",
		"duckdb, pandas":  `duckdb.read_parquet(folder + "/*.parquet").df()`,
	} {
		t.Run(modules, func(t *testing.T) {
			if exec.Command(python, "-c", "import "+modules).Run() != nil {
				t.Skip("not installed")
			}
			script := fmt.Sprintf("import sys, %s; folder = sys.argv[1]; t = %s; print(len(set(t['source'])), len(t['down_5']))", modules, read)
			if got, err := exec.Command(python, "-c", script, dir+"/done").CombinedOutput(); string(got) != "3 60\n" {
				t.Errorf("%s, %v", got, err)
			}
		})
	}
}
