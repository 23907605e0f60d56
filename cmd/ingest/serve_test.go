package main

import (
	"encoding/json"
	"fmt"
	"net/http"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/kinesix/kinesix/cmd/ingest/internal/camera"
	"github.com/kinesix/kinesix/cmd/ingest/internal/cameratest"
	"github.com/kinesix/kinesix/feed"
	"github.com/kinesix/kinesix/internal/testkit/cliptest"
	"github.com/kinesix/kinesix/internal/testkit/feedtest"
	"github.com/kinesix/kinesix/internal/testkit/testbin"
)

const cameraPassword = "s3cr:t/@#?"

func startCamera(t *testing.T) (url string) {
	t.Setenv("CAMERA_PASSWORD", cameraPassword)
	server := cameratest.StartRTSP(t, cameratest.Film(t, cameratest.Drift(256, 144)), cameraPassword)
	return "rtsp://admin:${CAMERA_PASSWORD}@" + server.Host + "/stream"
}

func checkNoPassword(t *testing.T, texts ...string) {
	t.Helper()
	for _, text := range texts {
		if strings.Contains(text, "s3cr") {
			t.Errorf("the password shows in %q", text)
		}
	}
}

func stranger(r *http.Request) { r.Header.Del("Authorization") }

// expect waits until each path gives a status and a body that match its pattern.
func expect(t *testing.T, service *cameratest.Service, patterns map[string]string) {
	t.Helper()
	for path, want := range patterns {
		var got string
		for began := time.Now(); !regexp.MustCompile(want).MatchString(got); time.Sleep(20 * time.Millisecond) {
			if time.Since(began) > feedtest.Deadline {
				t.Fatalf("/%s gave %s\nwant %s", path, got, want)
			}
			status, body := service.Get(path)
			got = fmt.Sprint(status, " ", body)
			checkNoPassword(t, body)
		}
	}
}

func TestCameraFromTheCommandLine(t *testing.T) {
	url := strings.Replace(startCamera(t), "${CAMERA_PASSWORD}", cameraPassword, 1)
	outcome := testbin.Run(t, "cmd/ingest", url, "--duration", "0.5", "--out", "-")
	messages := feedtest.Lines(t, outcome.Stdout)
	if end := messages[len(messages)-1]; outcome.Status != 0 || end.Status != feed.Complete || end.Frames == 0 || !end.Live {
		t.Errorf("exit status %d after %+v\n%s", outcome.Status, end, outcome.Stderr)
	}
	checkNoPassword(t, outcome.Stdout, outcome.Stderr)
}

func TestServePublishesReportsAndReloads(t *testing.T) {
	url := startCamera(t)
	list := func(samples int, more string) string {
		return fmt.Sprintf("cameras:\n- {name: front door, url: '%s'}\n- {name: yard, url: '%[1]s', samples: %d}\n%s", url, samples, more)
	}
	service := cameratest.Serve(t, list(10, fmt.Sprintf("- {name: gone, url: '%s2'}", url)))
	nc := feedtest.Connect(t, "")
	beats, err := nc.SubscribeSync(camera.StatusSubject + "gone")
	if err != nil {
		t.Fatal(err)
	}
	service.WaitFor(camera.Live, camera.Live, camera.Down)

	var heard camera.StatusMessage
	for heard.State != camera.Down {
		beat, err := beats.NextMsg(feedtest.Deadline)
		if err != nil || json.Unmarshal(beat.Data, &heard) != nil || heard.Type != "status" {
			t.Fatalf("heartbeat %v: %v", beat, err)
		}
		checkNoPassword(t, string(beat.Data))
	}
	expect(t, service, map[string]string{
		"healthz":                       `^200 {"status":"degraded","broker":true,"cameras":3,"up":2,"problems":{"gone":"down: the camera has no stream at that path"}}`,
		"cameras/front%20door/healthz":  `^200 .*"state":"live"`,
		"cameras/gone/healthz":          `^503 .*no stream at that path`,
		"cameras/no-such-thing/healthz": `^404`,
		"metrics": `(?s)dropped_frames_total.*kinesix_camera_frames_total{camera="yard"} [1-9].*lag_seconds.*last_frame_age_seconds.*` +
			`reconnects_total.*kinesix_camera_up{camera="gone"} 0.*kinesix_unacknowledged_messages`,
	})

	for _, path := range []string{"cameras", "cameras/yard/healthz"} {
		_, owner := service.Get(path)
		if _, other := service.Get(path, stranger); !strings.Contains(owner, "rtsp://") || strings.Contains(other, "rtsp://") {
			t.Errorf("/%s gives its owner %s\nand a stranger %s", path, owner, other)
		}
	}

	before := cameratest.Children(service.PID)
	service.Reload(list(10, "- {name: typo, uri: x}"))
	service.WaitForLog("reload refused")
	expect(t, service, map[string]string{
		"healthz": `^200 {"status":"degraded".*"reload_error":".*line 4.*uri`, "cameras": `"reload_error":".*line 4`,
		"metrics": `(?s)kinesix_problem{camera="",kind="reload",reason="[^\n]*line 4.*kinesix_reload_refused 1`,
	})
	service.Reload(list(3, ""))
	service.WaitForLog("msg=reloaded cameras=2 started=1 stopped=2")
	service.WaitFor(camera.Live, camera.Live)
	expect(t, service, map[string]string{"healthz": `^200 {"status":"ok","broker":true,"cameras":2,"up":2}`, "metrics": `kinesix_reload_refused 0`})
	after := cameratest.Children(service.PID)
	if len(after) != 2 || after["front_door"] != before["front_door"] || after["yard"] == before["yard"] {
		t.Errorf("the processes went from %v to %v", before, after)
	}

	if err := syscall.Kill(after["yard"], syscall.SIGSTOP); err != nil {
		t.Fatal(err)
	}
	if status := service.Interrupt(); status != 0 || cameratest.ProcFile(after["yard"], "cmdline") != "" {
		t.Errorf("exit status %d, or a process was left", status)
	}
	ends := slices.DeleteFunc(feedtest.Stored(t, nc, feed.Subscription{}), func(m *feed.Message) bool {
		checkNoPassword(t, m.Path, m.Error)
		return m.Type != feed.TypeEnd || m.Status != feed.Interrupted
	})
	if len(ends) != 4 {
		t.Errorf("%d runs ended, not the three at the start and the one reloaded", len(ends))
	}
	checkNoPassword(t, service.Stderr.String())
}

func TestCamerasDieWithTheService(t *testing.T) {
	service := cameratest.Serve(t, fmt.Sprintf("cameras: [{name: a, url: '%s'}]", startCamera(t)))
	service.WaitFor(camera.Live)
	child := cameratest.Children(service.PID)["a"]
	service.Kill()
	feedtest.Eventually(t, "the camera's process ends", func() bool { return cameratest.ProcFile(child, "cmdline") == "" })
}

func TestServeGuardsThePage(t *testing.T) {
	open := cameratest.Serve(t, "cameras: []")
	if status, _ := open.Get("", func(r *http.Request) { r.Host = "elsewhere.example" }); status != http.StatusForbidden {
		t.Errorf("under another host name: %d", status)
	}
	for path, want := range map[string]int{
		"": 401, "?token=": 401, "?token=guess": 401, "cameras/a/picture": 401, "cameras/a/picture?token=" + open.Token: 404, "?token=" + open.Token: 200,
		"healthz": 200, "metrics": 200, "cameras": 200, "cameras/a/healthz": 404,
	} {
		if status, body := open.Get(path, stranger); status != want || strings.Contains(body, open.Token) {
			t.Errorf("/%s gave a stranger %d %s", path, status, body)
		}
	}
	busy := testbin.Run(t, "cmd/ingest", "serve", "--listen", strings.Trim(strings.TrimPrefix(open.Page, "http:"), "/"))
	if busy.Status != 1 || !strings.Contains(busy.Stderr, "already in use") {
		t.Errorf("on a busy port: %+v", busy)
	}
	open.Interrupt()

	file := cliptest.Write(t, filepath.Join(t.TempDir(), "cameras.yaml"), []byte("cameras: []"))
	for _, flags := range [][]string{{"--listen", "0.0.0.0:0"}, {"--listen", "127.0.0.1:0", "--broker-listen", "0.0.0.0:0"}} {
		outcome := testbin.Run(t, "cmd/ingest", append([]string{"serve", file}, flags...)...)
		if outcome.Status != 2 || !strings.Contains(outcome.Stderr, "needs credentials") {
			t.Errorf("%v: %+v", flags, outcome)
		}
	}

	t.Setenv("KINESIX_PAGE_PASSWORD", cameraPassword)
	locked := cameratest.Serve(t, "cameras: []", "--broker-listen", "127.0.0.1:0")
	for password, want := range map[string]int{cameraPassword: http.StatusOK, "guess": http.StatusUnauthorized, "": http.StatusUnauthorized} {
		if status, _ := locked.Get("metrics", func(r *http.Request) { r.SetBasicAuth("kinesix", password) }); status != want {
			t.Errorf("with password %q: %d", password, status)
		}
	}
	if status := locked.Interrupt(); status != 0 {
		t.Errorf("exit status %d", status)
	}
}
