package video

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"net"
	"net/textproto"
	"net/url"
	"os"
	"regexp"
	"strings"
	"time"

	"gocv.io/x/gocv"
)

// captureOptions are FFmpeg's. The frame rate is not needed, and measuring it would hold back
// the first frames. Only with a queue does FFmpeg notice missing RTP packets; over TCP none is
// ever out of order, so it delays nothing else. TLS is verified in case of a redirection.
const captureOptions = "rtsp_transport;tcp|allowed_media_types;video|fpsprobesize;0|reorder_queue_size;2|tls_verify;1"

// ErrNotLive refuses the URL of a file, which would be replayed as new video at each reconnection.
var ErrNotLive = errors.New("it is a file and not a live stream; download it, or pipe it to `ingest -`")

var errLogin = errors.New("the user name or password was refused")

func (c *Camera) openURL(address string, options CameraOptions) error {
	place, err := url.Parse(address)
	if err != nil {
		return errors.New("the address is not a URL")
	}
	if place.Scheme == "rtsps" || place.Scheme == "https" {
		if c.tunnel, err = startTunnel(place, options); err != nil {
			return err
		}
		address = place.String()
	}
	os.Setenv("OPENCV_FFMPEG_CAPTURE_OPTIONS", captureOptions)
	began, warnings := time.Now(), ""
	c.capture, warnings, err = openCapture(0, func() (*gocv.VideoCapture, error) {
		timeout := []gocv.VideoCaptureProperties{propOpenTimeout, gocv.VideoCaptureProperties(OpenTimeout.Milliseconds())}
		return gocv.VideoCaptureFileWithAPIParams(address, gocv.VideoCaptureFFmpeg, timeout)
	})
	switch {
	case err == nil && c.isFile(place):
		return ErrNotLive
	case !errors.Is(err, errCannotOpen):
		return err
	case time.Since(began) >= OpenTimeout:
		return fmt.Errorf("no answer in %v", OpenTimeout)
	case c.tunnel != nil && c.tunnel.failure.Load() != nil:
		err = *c.tunnel.failure.Load()
		if refused, ok := errors.AsType[*CertificateError](err); ok {
			return refused
		}
		return explain(err.Error(), fmt.Errorf("TLS failed: %w", err))
	}
	if err = explain(warnings, errors.New("no video came from that address")); errors.Is(err, errLogin) {
		_, header := probe(place)
		if algorithm := digestAlgorithm(header); !strings.HasPrefix(algorithm, "MD5") {
			return fmt.Errorf("it asks for a Digest login with %s, and FFmpeg has only MD5; set the camera's digest algorithm to MD5", algorithm)
		}
	}
	return err
}

// explain puts FFmpeg's or Go's report in plain words. It never quotes the report, which may
// hold the password.
func explain(report string, otherwise error) error {
	for _, known := range []struct {
		pattern string
		cause   error
	}{
		{` 401\b`, errLogin},
		{` 403\b`, errors.New("access was forbidden")},
		{` 404\b`, errors.New("the camera has no stream at that path")},
		{"connection refused", errors.New("the connection was refused")},
		{"failed to resolve|no such host", errors.New("the host name is unknown")},
		{"no route to host", errors.New("there is no route to the host")},
		{"network is unreachable", errors.New("the network is unreachable")},
		{"timed out", errors.New("the connection timed out")},
		{"connection reset", errors.New("the camera closed the connection")},
		{"certificate", errors.New("it redirects to a server whose certificate is not trusted")},
	} {
		if regexp.MustCompile("(?i)" + known.pattern).MatchString(report) {
			return known.cause
		}
	}
	return otherwise
}

var algorithmSetting = regexp.MustCompile(`(?i)^Digest.*[\s,]algorithm="?([\w-]{1,20})`)

// digestAlgorithm returns that of the last Digest challenge, which is the one that FFmpeg
// answers. FFmpeg itself never says that it lacks an algorithm.
func digestAlgorithm(header textproto.MIMEHeader) string {
	algorithm := "MD5"
	for _, challenge := range header.Values("WWW-Authenticate") {
		if found := algorithmSetting.FindStringSubmatch(challenge); found != nil {
			algorithm = strings.ToUpper(found[1])
		}
	}
	return algorithm
}

// probe asks for the stream without a login, and returns the status line and the header of
// the answer. Any failure leaves them empty.
func probe(camera *url.URL) (status string, header textproto.MIMEHeader) {
	const patience, longest = 2 * time.Second, 1 << 16
	conn, err := net.DialTimeout("tcp", hostPort(camera), patience)
	if err != nil {
		return "", nil
	}
	defer conn.Close()
	_ = conn.SetDeadline(time.Now().Add(patience))
	if camera.Scheme == "rtsp" {
		fmt.Fprintf(conn, "DESCRIBE rtsp://%s%s RTSP/1.0\r\nCSeq: 1\r\n\r\n", camera.Host, camera.RequestURI())
	} else {
		fmt.Fprintf(conn, "GET %s HTTP/1.0\r\nHost: %s\r\n\r\n", camera.RequestURI(), camera.Host)
	}
	response := textproto.NewReader(bufio.NewReader(io.LimitReader(conn, longest)))
	status, _ = response.ReadLine()
	header, _ = response.ReadMIMEHeader()
	return status, header
}

// isFile asks for both a frame count and a Content-Length, because a live MP4 may state the
// frames of its first fragment, and some cameras claim a huge length.
func (c *Camera) isFile(place *url.URL) bool {
	if place.Scheme != "http" || c.capture.Get(gocv.VideoCaptureFrameCount) <= 1 {
		return false
	}
	status, header := probe(place)
	return strings.Contains(status, " 200") && header.Get("Content-Length") != ""
}
