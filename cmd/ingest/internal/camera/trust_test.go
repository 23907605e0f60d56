package camera_test

import (
	"net"
	"path/filepath"
	"strings"
	"testing"

	"github.com/bluenviron/gortsplib/v5"
	"github.com/bluenviron/gortsplib/v5/pkg/auth"

	"github.com/kinesix/kinesix/cmd/ingest/internal/camera"
	"github.com/kinesix/kinesix/cmd/ingest/internal/cameratest"
	"github.com/kinesix/kinesix/internal/testkit/cliptest"
)

func certificates(t *testing.T, footage cameratest.Footage) {
	authority, own := cameratest.NewCertificate(t, nil), cameratest.NewCertificate(t, nil)
	issued := cameratest.NewCertificate(t, authority, net.IPv4(127, 0, 0, 1))
	misnamed := cameratest.NewCertificate(t, authority, net.IPv4(192, 0, 2, 10))
	file := func(c *cameratest.Certificate) camera.Settings {
		return camera.Settings{TLSCA: cliptest.Write(t, filepath.Join(t.TempDir(), "ca.pem"), c.PEM)}
	}
	for name, c := range map[string]struct {
		shown    *cameratest.Certificate
		settings camera.Settings
		refusal  string
	}{
		"unknown":       {own, camera.Settings{}, "is not trusted"},
		"pinned":        {own, camera.Settings{TLSFingerprint: "sha256 Fingerprint=" + strings.ToUpper(own.Fingerprint)}, ""},
		"another pin":   {own, camera.Settings{TLSFingerprint: issued.Fingerprint}, "is not the pinned one"},
		"its own file":  {own, file(own), ""},
		"issued":        {issued, file(authority), ""},
		"another CA":    {issued, file(own), "unknown authority"},
		"somebody else": {misnamed, file(authority), "valid for 192.0.2.10"},
	} {
		t.Run(name, func(t *testing.T) {
			rtsps := cameratest.StartRTSP(t, footage, password, func(s *gortsplib.Server) { s.TLSConfig = c.shown.Server() })
			https := &cameratest.MJPEG{Input: cameratest.Drift(64, 48), Rate: 30, Password: password, TLS: c.shown.Server()}
			for scheme, host := range map[string]string{"rtsps": rtsps.Host, "https": https.Start(t)} {
				r := start(t, scheme+"://admin:${CAMERA_PASSWORD}@"+host+"/stream", func(s *camera.Spec) { s.Settings = c.settings })
				if c.refusal == "" {
					r.more(3)
				} else {
					r.reaches(camera.Down, c.refusal)
					r.reaches(camera.Down, c.shown.Fingerprint)
				}
				r.finish()
			}
			if trusted := c.refusal == ""; rtsps.Logins.Load() > 0 != trusted || https.Logins.Load() > 0 != trusted {
				t.Errorf("the password went out %d times over rtsps and %d over https", rtsps.Logins.Load(), https.Logins.Load())
			}
		})
	}
}

func digest(t *testing.T, footage cameratest.Footage) {
	login := "admin:${CAMERA_PASSWORD}@"
	rtsp := func(methods ...auth.VerifyMethod) string {
		return "rtsp://" + login + cameratest.StartRTSP(t, footage, password, func(s *gortsplib.Server) { s.AuthMethods = methods }).Host + "/stream"
	}
	jpeg := &cameratest.MJPEG{Input: cameratest.Drift(64, 48), Rate: 30, Password: password, Challenge: `Digest realm="camera", nonce="1", algorithm=SHA-256`}
	for _, url := range []string{rtsp(auth.VerifyMethodDigestSHA256), rtsp(auth.VerifyMethodDigestMD5, auth.VerifyMethodDigestSHA256), "http://" + login + jpeg.Start(t)} {
		r := start(t, url)
		r.reaches(camera.Down, "a Digest login with SHA-256")
		r.finish()
	}
	start(t, rtsp(auth.VerifyMethodDigestSHA256, auth.VerifyMethodDigestMD5)).more(1)
}
