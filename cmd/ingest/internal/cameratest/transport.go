package cameratest

import (
	"net/http"
	"net/http/httptest"
	"slices"
	"testing"
	"time"
)

// StartTransport serves an MPEG transport stream of so many frames over HTTP, once for each
// request and at the camera's Rate. It returns the URL.
func StartTransport(tb testing.TB, stream []byte, frames int) string {
	tb.Helper()
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		due := time.Now()
		for part := range slices.Chunk(stream, len(stream)/frames) {
			if _, err := w.Write(part); err != nil {
				return
			}
			w.(http.Flusher).Flush()
			due = due.Add(time.Second / Rate)
			time.Sleep(time.Until(due))
		}
		<-r.Context().Done()
	}))
	tb.Cleanup(func() {
		server.CloseClientConnections()
		server.Close()
	})
	return server.URL
}
