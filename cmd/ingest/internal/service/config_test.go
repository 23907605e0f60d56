package service

import (
	"bytes"
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/kinesix/kinesix/cmd/ingest/internal/camera"
	"github.com/kinesix/kinesix/configs"
	"github.com/kinesix/kinesix/feed"
	"github.com/kinesix/kinesix/filters"
	"github.com/kinesix/kinesix/internal/bus/broker"
	"github.com/kinesix/kinesix/internal/testkit/cliptest"
	"github.com/kinesix/kinesix/pipeline"
)

var defaults = camera.Spec{Options: pipeline.Options{Config: configs.Default()}}

const (
	door   = "cameras:\n  - name: door\n    url: rtsp://admin:hunter2@door/stream\n"
	secure = "cameras:\n  - name: door\n    url: rtsps://admin:hunter2@door/stream\n"
	usb    = "cameras:\n  - name: desk\n    url: 0\n"
)

func TestBadFilesAreRefusedWithTheirLine(t *testing.T) {
	for text, want := range map[string]string{
		"":                            "lists no cameras",
		"cameras:\n":                  "lists no cameras",
		door + "    max_fsp: 5":       "line 4",
		door + "    max_fps: 0":       "line 4: max_fps",
		door + "    samples: 1001":    "line 4: samples",
		door + "    bank: nonesuch":   "line 4",
		door + "    config: nonesuch": "line 4",
		door + "    regions:\n    - {name: a, image: none.png}": `line 5: regions entry "a" has the image`,
		door + "    events: {sensitivity: 0}":                   "line 4: sensitivity is 0",
		door + "    events: {gap: soon}":                        `line 4: "soon" is not a time`,
		door + "    masks: [{width: 300}]":                      "line 4: masks",
		door + "  - {name: Door, url: '0'}":                     "line 4: the names",
		door + "    tls_fingerprint: ab":                        "line 4: tls_fingerprint is only for an rtsps or https camera",
		door + "    usb_size: 640x480":                          "line 4: usb_size is only for a USB camera",
		secure + "    tls_fingerprint: ab":                      "line 4: tls_fingerprint must be",
		secure + "    tls_ca: none.pem":                         "line 4: tls_ca cannot be read",
		secure + "    tls_ca: config.go":                        "line 4: tls_ca config.go holds no certificate",
		usb + "    usb_size: 720p":                              "line 4: usb_size is",
		usb + "    usb_fps: 0":                                  "line 4: usb_fps is",
		usb + "    usb_format: motion-jpeg":                     "line 4: usb_format is",
		door + "  - {name: b}":                                  "line 4: a camera needs a url",
		door + "  - {url: '0'}":                                 "line 4: a camera needs a name",

		door + "  - {name: b, url: 'ftp://a:hunter2@b'}":                          "line 4: a camera is",
		door + "  - {name: b, url: 'rtsp://a:hunter2'}":                           "line 4: the URL is not",
		door + "  - {name: b, url: 'rtsp://a:${KINESIX_UNSET}@b/'}":               "KINESIX_UNSET is not set",
		door + "  - {name: b, url: 'rtsp://a:" + strings.Repeat("@", 50) + "@b'}": "at most 127 bytes",
		door + "  - rtsp://a:hunter2@b":                                           "line 4",
		door + "  - {name: b, url:rtsp://a:hunter2@b}":                            "line 4",
		door + strings.Repeat("  - {name: b}\n", MaxCameras):                      "at most 512",
	} {
		if _, _, err := parse([]byte(text), ".", defaults, nil); err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%.200q: got %v, want %q", text, err, want)
		}
	}
}

func TestOnlyARealChangeMakesAnotherCamera(t *testing.T) {
	folder := t.TempDir()
	load := func(text string, bank *filters.Bank) *camera.Camera {
		var file bytes.Buffer
		if err := bank.Write(&file); err != nil {
			t.Fatal(err)
		}
		cliptest.Write(t, filepath.Join(folder, "bank.json"), file.Bytes())
		cameras, _, err := parse([]byte(text+"\n    bank: bank.json"), folder, defaults, nil)
		if err != nil {
			t.Fatal(err)
		}
		return cameras[0]
	}
	first := load(door, filters.Mean())
	for text, same := range map[string]bool{
		door + "# a remark": true, door + "    samples: 10": true,
		door + "    samples: 11": false, door + "    max_fps: 5": false, door + "    channels: true": false, door + "    config: paper": false,
		door + "    events: {gap: 1s}": true, door + "    events: {gap: 2}": false, door + "    cells: 2x2": false, door + "    context: true": false,
		door + "    masks: [{width: 0.1, height: 0.1}]": false, strings.Replace(door, "hunter2", "hunter3", 1): false,
	} {
		if load(text, filters.Mean()).Same(first) != same {
			t.Errorf("%q: same should be %v", text, same)
		}
	}
	if load(door, filters.Laguerre()).Same(first) {
		t.Error("a changed bank file went unnoticed")
	}
}

func TestNamesKeepSourcesOfTheirOwn(t *testing.T) {
	home, list := broker.Home(t.TempDir()), filepath.Join(t.TempDir(), "cameras.yaml")
	load := func(names ...string) map[string]string {
		text := "cameras:\n"
		for _, name := range names {
			text += fmt.Sprintf("- {name: %q, url: '0'}\n", name)
		}
		cameras, err := Load(cliptest.Write(t, list, []byte(text)), home, defaults)
		if err != nil {
			t.Fatal(err)
		}
		sources, distinct := map[string]string{}, map[string]bool{}
		for _, c := range cameras {
			status := c.Status()
			if distinct[status.Source] || feed.SafeName(status.Source) != status.Source {
				t.Errorf("%q has the source %q", status.Name, status.Source)
			}
			sources[status.Name], distinct[status.Source] = status.Source, true
		}
		return sources
	}
	first := load("front door", "🚪", "🏠")
	more := load("front_door", "front.door", "🏠", "front door", "🚪")
	fewer := load("front.door", "🏠")
	if first["front door"] != "front_door" || first["🚪"] != "_" {
		t.Errorf("the first to ask did not get the plain sources: %v", first)
	}
	for _, other := range []map[string]string{first, fewer} {
		for name, source := range other {
			if more[name] != source {
				t.Errorf("%q had both %q and %q", name, source, more[name])
			}
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add(door + "    max_fps: 5\n    masks: [{x: 0, y: 0, width: 1, height: 0.1}]")
	f.Fuzz(func(t *testing.T, text string) {
		if cameras, _, err := parse([]byte(text), t.TempDir(), defaults, nil); err != nil && cameras != nil {
			t.Errorf("both cameras and %v", err)
		}
	})
}
