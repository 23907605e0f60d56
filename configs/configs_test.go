package configs_test

import (
	"fmt"
	"log"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/kinesix/kinesix/configs"
)

func Example() {
	config, err := configs.Parse([]byte("preset: paper\nsamples: 25\n"))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(config.Samples, config.Analysis.Motion.Model, config.Analysis.Grid)

	_, err = configs.Parse([]byte("samples: 25\nmotion:\n  modle: paper\n"))
	fmt.Println(err)
	// Output:
	// 25 paper 120
	// line 3: unknown key "modle"; the keys here are change_damping, contrast_floor, model
}

func TestThePresetFilesLoadAsThemselves(t *testing.T) {
	for file, want := range map[string]configs.Config{"default.yaml": configs.Default(), "paper.yaml": configs.Paper()} {
		got, err := configs.Load(file)
		if diff := cmp.Diff(want, got); err != nil || diff != "" {
			t.Errorf("%s: %v\n%s", file, err, diff)
		}
	}
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	const clean = "samples: 7\nsaliency:\n  weights: {motion: 2.5}\n"
	want := configs.Default()
	want.Samples, want.Analysis.Map.Weights.Motion = 7, 2.5
	utf16 := "\xff\xfe" + strings.Join(strings.Split(clean, ""), "\x00") + "\x00"
	for _, text := range []string{
		clean, "\ufeff" + clean, strings.ReplaceAll(clean, "\n", "\r\n"), utf16,
		"---\n" + clean + "---\n", "# mine\n\n" + clean + "masks:\n",
		"preset: DEFAULT\nSamples: \"7\"\nmotion: {model: Default}\nsaliency:\n  weights: {motion: '2.5'}\n",
		"samples: 7.0\nsaliency:\n  weights: {motion: 25E-1}\n",
	} {
		got, err := configs.Parse([]byte(text))
		if diff := cmp.Diff(want, got, cmpopts.EquateEmpty()); err != nil || diff != "" {
			t.Errorf("%q: %v\n%s", text, err, diff)
		}
	}
}

func TestMistakesAreRefusedWithTheirLine(t *testing.T) {
	for text, want := range map[string]string{
		"seed: 2\nsampels: 3": `line 2: unknown key "sampels"`,
		"seed: 2\nseed: 3":    `line 2: mapping key "seed" already defined`,
		"seed: 2\nmotion:\n  model: paper\n\nsaliency:\n  sharpness: 2\n centres: [2]": "line 7: ",
		"samples: ''":                      "line 1: samples must be a whole number",
		"samples:":                         "line 1: samples has no value",
		"samples: 2.5":                     "line 1: samples must be a whole number",
		"samples: 010":                     "line 1: samples must be a number without a leading zero",
		"seed: -1":                         "line 1: seed must be a whole number from 0 up",
		"\nsamples: 1001":                  "line 2: samples is 1001; it must be from 1 to 1000",
		"motion:\n  contrast_floor: 0,002": "line 2: contrast_floor must be a number, with a point",
		"motion:\n  contrast_floor: .nan":  "line 2: motion.contrast_floor is NaN",
		"motion:\n  model: papre":          `line 2: motion.model is "papre"`,
		"motion: paper":                    "line 1: motion must be lines of",
		"saliency:\n  centres: [1, 1]":     "line 2: saliency.centres is [1 1]",
		"saliency:\n  surrounds: [5]":      "line 2: saliency.surrounds is [5]",
		"masks:\n  - {x: 9, width: 200}":   "line 2: masks entry 1 has x 9",
		"masks:\n  - {x: 0,5, width: 1}":   `line 2: unknown key "5"`,
		"regions:\n- {name: a, width: 1, height: 1}\n- {name: A, width: 1, height: 1}": `line 3: regions entry "A" is named twice`,
		"regions:\n- {name: a, width: 1, height: 1}\n- {name: b}":                      `line 3: regions entry "b" is empty`,
		"regions:\n- {name: a, x: 1, width: 1, height: 1}":                             `line 2: regions entry "a" has x 1`,
		"regions:\n- {width: 1, height: 1}":                                            "line 2: regions entry 1 has no name",
		"regions:\n- {name: a, width: 1, height: 1, polygon: [[0, 0]]}":                `line 2: regions entry "a" is more than one shape`,
		"regions:\n- {name: a, polygon: [[0, 0], [0,5, 1], [1, 0]]}":                   "line 2: a polygon's corner must be two numbers",
		"regions:\n- {name: a, polygon: [0, 0, 1, 1, 1, 0]}":                           "line 2: a polygon's corner must be two numbers",
		"cells: 2x2\nregions:\n- {name: r1c2, width: 1, height: 1}":                    `line 3: regions entry "r1c2" has the name of one of the cells`,
		"masks:\n- image: configs.go":                                                  "line 2: masks entry 1 names the image",
		"seed: 2\ncells: 0x3":                                                          `line 2: "0x3" is no grid`,
		"cells: 40x40":                                                                 "line 1: cells is 40x40",
		"preset: paper\ncells: 2x2":                                                    "regions and cells need the default motion model",
		"preset: fast":                                                                 `line 1: preset is "fast"`,
		"samples: 3\n---\nsamples: 4":                                                  "line 2: a second document",
		"samples:3":                                                                    "line 1: the file must be lines of",
		"saliency:\n\tsharpness: 2":                                                    "line 2: found character that cannot start any token (indent with spaces",
	} {
		if _, err := configs.Parse([]byte(text)); err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("%q: got %v, want %s", text, err, want)
		}
	}
}

func TestLoad(t *testing.T) {
	dir := t.TempDir()
	write := func(name, text string) string {
		path := filepath.Join(dir, name)
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		return path
	}
	if config, err := configs.Load(write("a.yaml", "bank: mine.json")); err != nil || config.Bank != filepath.Join(dir, "mine.json") {
		t.Errorf("the bank is %q (%v), want it beside the config", config.Bank, err)
	}
	for path, want := range map[string]string{
		write("huge.yaml", strings.Repeat("#\n", 1<<20)): "larger than the 1 MiB",
		write("bad.yaml", "grid: 1"):                     "bad.yaml: line 1: grid is 1",
		write("empty.yaml", ""):                          "empty.yaml is empty",
		"papre":                                          "neither a preset",
	} {
		if _, err := configs.Load(path); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", path, err, want)
		}
	}
}

func TestOnlySettingsThatChangeChannelsChangeTheModel(t *testing.T) {
	for text, same := range map[string]bool{
		"samples: 3\nsaliency: {sharpness: 1}": true, "grid: 60": false, "motion: {change_damping: 1}": false,
	} {
		config, err := configs.Parse([]byte(text))
		if err != nil || (config.Analysis.ModelID() == configs.Default().Analysis.ModelID()) != same {
			t.Errorf("%q: model %s, %v", text, config.Analysis.ModelID(), err)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add("preset: paper\nmasks:\n  - &a {x: 0, y: 0, width: 1, height: .5}\n  - {<<: *a, y: .5}\n")
	f.Add("seed: !!int ''")
	f.Fuzz(func(t *testing.T, text string) {
		if config, err := configs.Parse([]byte(text)); err == nil && config.Validate() != nil {
			t.Errorf("accepted %+v", config)
		}
	})
}
