package cameratest

import (
	"encoding/json"
	"io"
	"net/http"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"syscall"
	"testing"

	"github.com/kinesix/kinesix/cmd/ingest/internal/camera"
	"github.com/kinesix/kinesix/internal/testkit/cliptest"
	"github.com/kinesix/kinesix/internal/testkit/feedtest"
	"github.com/kinesix/kinesix/internal/testkit/testbin"
)

// Service is a running `ingest serve`.
type Service struct {
	*feedtest.Process
	PID int
	// Page is the live page's URL, which opens with "?token=" and Token. Broker is the URL of NATS.
	Page, Token, Broker string

	tb   testing.TB
	file string
}

// Serve runs the cameras of a YAML text, with a broker in a temporary folder.
func Serve(tb testing.TB, cameras string, flags ...string) *Service {
	tb.Helper()
	feedtest.Embedded(tb)
	return serve(tb, cameras, flags)
}

// ServeOn is Serve with another broker. It leaves the test's environment alone, so the test may be parallel.
func ServeOn(tb testing.TB, broker *feedtest.Server, cameras string) *Service {
	tb.Helper()
	return serve(tb, cameras, []string{"--nats", broker.URL}, "XDG_STATE_HOME="+tb.TempDir())
}

func serve(tb testing.TB, cameras string, flags []string, env ...string) *Service {
	tb.Helper()
	program := testbin.Path(tb, "cmd/ingest")
	s := &Service{tb: tb, file: cliptest.Write(tb, filepath.Join(tb.TempDir(), "cameras.yaml"), []byte(cameras))}
	cmd := exec.Command(program, append([]string{"serve", s.file, "--listen", "127.0.0.1:0"}, flags...)...)
	cmd.Env = append(cmd.Environ(), env...)
	s.Process = feedtest.Start(tb, cmd)
	s.WaitForLog("msg=serving")
	found := regexp.MustCompile(`page="?(\S+/)(?:\?token=(\S+)")? broker=(\S+)`).FindStringSubmatch(s.Stderr.String())
	s.PID, s.Page, s.Token, s.Broker = cmd.Process.Pid, found[1], found[2], found[3]
	return s
}

// Reload saves a new text and sends SIGHUP.
func (s *Service) Reload(cameras string) {
	s.tb.Helper()
	cliptest.Write(s.tb, s.file, []byte(cameras))
	if err := syscall.Kill(s.PID, syscall.SIGHUP); err != nil {
		s.tb.Fatal(err)
	}
}

// Get fetches a path below the page, with its token. Each of adjust may change the request.
func (s *Service) Get(path string, adjust ...func(*http.Request)) (status int, body string) {
	s.tb.Helper()
	request, err := http.NewRequestWithContext(s.tb.Context(), http.MethodGet, s.Page+path, nil)
	if err != nil {
		s.tb.Fatal(err)
	}
	request.Header.Set("Authorization", "Bearer "+s.Token)
	for _, change := range adjust {
		change(request)
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		s.tb.Fatal(err)
	}
	defer response.Body.Close()
	data, err := io.ReadAll(response.Body)
	if err != nil {
		s.tb.Fatal(err)
	}
	return response.StatusCode, string(data)
}

// Statuses returns the cameras' health, in the order of the file.
func (s *Service) Statuses() []camera.Status {
	s.tb.Helper()
	var list struct{ Cameras []camera.Status }
	if _, body := s.Get("cameras"); json.Unmarshal([]byte(body), &list) != nil {
		s.tb.Fatalf("not a list of cameras: %s", body)
	}
	return list.Cameras
}

// WaitFor waits until the cameras are in the given states.
func (s *Service) WaitFor(states ...camera.State) {
	s.tb.Helper()
	feedtest.Eventually(s.tb, "the cameras reach their states", func() bool {
		return slices.EqualFunc(s.Statuses(), states, func(status camera.Status, state camera.State) bool { return status.State == state })
	})
}
