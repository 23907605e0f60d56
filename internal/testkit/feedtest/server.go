package feedtest

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/kinesix/kinesix/internal/bus/broker"
	"github.com/kinesix/kinesix/internal/testkit/testbin"
)

// Server is a JetStream server in a process of its own, stopped with the test.
type Server struct {
	Name, Host, URL string

	tb              testing.TB
	program, config string
	process         *Process
}

// StartServer starts the version that Kinesix embeds. The settings are lines of
// its configuration file; those that begin with "jetstream." go to JetStream.
func StartServer(tb testing.TB, settings ...string) *Server {
	tb.Helper()
	return startServer(tb, testbin.Path(tb, "internal/testkit/feedtest/natsserver"), settings)
}

// EachVersion runs a test against the embedded version, and against the system's
// nats-server: 2.9 on Debian 12, the oldest that Kinesix supports.
func EachVersion(t *testing.T, test func(*testing.T, *Server), settings ...string) {
	t.Run("embedded", func(t *testing.T) {
		t.Parallel()
		test(t, StartServer(t, settings...))
	})
	t.Run("system", func(t *testing.T) {
		t.Parallel()
		test(t, startServer(t, systemServer(t), settings))
	})
}

func systemServer(tb testing.TB) string {
	for _, name := range []string{"nats-server", "/usr/sbin/nats-server"} {
		if program, err := exec.LookPath(name); err == nil {
			return program
		}
	}
	tb.Skip("nats-server is not installed")
	return ""
}

// StartCluster starts three servers, and returns them with one URL for all.
func StartCluster(tb testing.TB) (servers []*Server, url string) {
	tb.Helper()
	return StartClusterOf(tb, testbin.Path(tb, "internal/testkit/feedtest/natsserver"))
}

// StartSystemCluster is StartCluster with the system's nats-server.
func StartSystemCluster(tb testing.TB) (servers []*Server, url string) {
	tb.Helper()
	return StartClusterOf(tb, systemServer(tb))
}

// StartClusterOf is StartCluster with any nats-server, and settings as for StartServer.
func StartClusterOf(tb testing.TB, program string, settings ...string) (servers []*Server, url string) {
	tb.Helper()
	routes := []string{FreeHost(tb), FreeHost(tb), FreeHost(tb)}
	var urls []string
	for _, route := range routes {
		cluster := fmt.Sprintf("cluster { name: test, listen: %q, routes: [nats://%s] }", route, strings.Join(routes, ", nats://"))
		s := startServer(tb, program, append(slices.Clip(settings), cluster))
		servers, urls = append(servers, s), append(urls, s.URL)
	}
	return servers, strings.Join(urls, ",")
}

func startServer(tb testing.TB, program string, settings []string) *Server {
	tb.Helper()
	dir, host := tb.TempDir(), FreeHost(tb)
	s := &Server{
		Name: "s" + host[strings.IndexByte(host, ':')+1:], Host: host, URL: "nats://" + host,
		tb: tb, program: program, config: filepath.Join(dir, "server.conf"),
	}
	general, jetStream := "", ""
	for _, line := range settings {
		if inner, ok := strings.CutPrefix(line, "jetstream."); ok {
			jetStream += inner + "\n"
		} else {
			general += line + "\n"
		}
	}
	config := fmt.Sprintf("server_name: %s\nlisten: %q\njetstream {\nstore_dir: %q\n%s}\n%s", s.Name, host, dir, jetStream, general)
	if err := os.WriteFile(s.config, []byte(config), 0o600); err != nil {
		tb.Fatal(err)
	}
	s.Start()
	return s
}

// Start starts a killed server again, on the same port and store.
func (s *Server) Start() {
	s.tb.Helper()
	s.process = Start(s.tb, exec.Command(s.program, "-c", s.config))
	s.process.WaitForLog("Server is ready")
}

// Reconfigure replaces text in the settings, for the next Start.
func (s *Server) Reconfigure(old, replacement string) {
	s.tb.Helper()
	config, err := os.ReadFile(s.config)
	if err == nil {
		err = os.WriteFile(s.config, bytes.Replace(config, []byte(old), []byte(replacement), 1), 0o600)
	}
	if err != nil {
		s.tb.Fatal(err)
	}
}

// Kill sends SIGKILL.
func (s *Server) Kill() { s.process.Kill() }

// FreeHost returns a free port of loopback. It lies below those that the system
// hands out, so it stays free while a server restarts.
func FreeHost(tb testing.TB) string {
	tb.Helper()
	for range 100 {
		if listener, err := net.Listen("tcp", fmt.Sprintf("127.0.0.1:%d", 10000+rand.IntN(20000))); err == nil {
			listener.Close()
			return listener.Addr().String()
		}
	}
	tb.Fatal("no free port")
	return ""
}

// Embedded gives the test, and the programs it runs, an embedded broker of their
// own, which is stopped with the test.
func Embedded(tb testing.TB) broker.Home {
	tb.Helper()
	tb.Setenv("XDG_STATE_HOME", tb.TempDir())
	tb.Setenv("NATS_URL", "")
	tb.Setenv("PATH", filepath.Dir(testbin.Path(tb, "cmd/reduce"))+string(filepath.ListSeparator)+os.Getenv("PATH"))
	home, err := broker.FindHome()
	if err != nil {
		tb.Fatal(err)
	}
	tb.Cleanup(func() { StopEmbedded(tb, home) })
	return home
}

// StopEmbedded makes the embedded broker exit, if it is running.
func StopEmbedded(tb testing.TB, home broker.Home) {
	tb.Helper()
	lock := home.StoreLock()
	defer lock.Close()
	Eventually(tb, "the embedded broker exits", func() bool {
		if err := home.Dismiss(); err != nil {
			tb.Fatal(err)
		}
		free, _ := lock.TryLock()
		return free
	})
}
