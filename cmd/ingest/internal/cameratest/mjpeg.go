package cameratest

import (
	"bytes"
	"cmp"
	"crypto/tls"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"
	"time"

	"github.com/kinesix/kinesix/internal/testkit/cliptest"
)

// MJPEG is a camera that serves JPEG pictures over HTTP. Set its fields, then call Start.
type MJPEG struct {
	// Input is ffmpeg's input options for the footage, which plays in a loop.
	Input string
	Rate  int
	// Password, if set, is asked for with Challenge, or else with Basic.
	Password, Challenge string
	TLS                 *tls.Config

	// Paused makes it send nothing. Logins counts the requests that carried a password.
	Paused atomic.Bool
	Logins atomic.Int32
	// BytesPerSecond is the bit rate, once it has started.
	BytesPerSecond int64
}

// Start serves until the test ends, and returns the host and port.
func (c *MJPEG) Start(tb testing.TB) string {
	tb.Helper()
	endOfImage := []byte{0xff, 0xd9}
	pictures := bytes.SplitAfter(cliptest.Read(tb, cliptest.Make(tb, "footage.mjpeg", c.Input+" -pix_fmt yuvj420p -q:v 5")), endOfImage)
	c.BytesPerSecond = int64(len(pictures[0]) * c.Rate)
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if c.admit(w, r) {
			c.play(w, r, pictures[:len(pictures)-1])
		}
	}))
	server.Config.ErrorLog = log.New(io.Discard, "", 0) // refused handshakes are what some tests are for
	if server.TLS = c.TLS; c.TLS != nil {
		server.StartTLS()
	} else {
		server.Start()
	}
	tb.Cleanup(func() {
		server.CloseClientConnections()
		server.Close()
	})
	return server.Listener.Addr().String()
}

func (c *MJPEG) admit(w http.ResponseWriter, r *http.Request) bool {
	if r.Header.Get("Authorization") != "" {
		c.Logins.Add(1)
	}
	_, given, _ := r.BasicAuth()
	if given != c.Password {
		w.Header().Set("WWW-Authenticate", cmp.Or(c.Challenge, `Basic realm="camera"`))
		w.WriteHeader(http.StatusUnauthorized)
	}
	return given == c.Password
}

func (c *MJPEG) play(w http.ResponseWriter, r *http.Request, pictures [][]byte) {
	w.Header().Set("Content-Type", "multipart/x-mixed-replace; boundary=frame")
	for began, n := time.Now(), 0; r.Context().Err() == nil; n++ {
		time.Sleep(time.Until(began.Add(time.Duration(n) * time.Second / time.Duration(c.Rate))))
		if picture := pictures[n%len(pictures)]; !c.Paused.Load() {
			fmt.Fprintf(w, "--frame\r\nContent-Type: image/jpeg\r\nContent-Length: %d\r\n\r\n%s\r\n", len(picture), picture)
			w.(http.Flusher).Flush()
		}
	}
}
