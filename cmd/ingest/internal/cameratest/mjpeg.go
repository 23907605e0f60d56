package cameratest

import (
	"bytes"
	"fmt"
	"net/http"
	"net/http/httptest"
	"testing"
	"time"

	"github.com/kinesix/kinesix/internal/testkit/cliptest"
)

// StartMJPEG serves what ffmpeg's input options give as JPEG pictures over HTTP, in
// a loop, until the test ends. It returns the host and port.
func StartMJPEG(tb testing.TB, options string, rate int, password string) string {
	tb.Helper()
	endOfImage := []byte{0xff, 0xd9}
	pictures := bytes.SplitAfter(cliptest.Read(tb, cliptest.Make(tb, "footage.mjpeg", options+" -pix_fmt yuvj420p -q:v 5")), endOfImage)
	pictures = pictures[:len(pictures)-1]

	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if _, given, _ := r.BasicAuth(); given != password {
			w.Header().Set("WWW-Authenticate", `Basic realm="camera"`)
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		w.Header().Set("Content-Type", "multipart/x-mixed-replace; boundary=frame")
		for began, n := time.Now(), 0; r.Context().Err() == nil; n++ {
			time.Sleep(time.Until(began.Add(time.Duration(n) * time.Second / time.Duration(rate))))
			picture := pictures[n%len(pictures)]
			fmt.Fprintf(w, "--frame\r\nContent-Type: image/jpeg\r\nContent-Length: %d\r\n\r\n%s\r\n", len(picture), picture)
			w.(http.Flusher).Flush()
		}
	}))
	tb.Cleanup(func() {
		server.CloseClientConnections()
		server.Close()
	})
	return server.Listener.Addr().String()
}
