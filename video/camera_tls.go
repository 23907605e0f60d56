package video

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httputil"
	"net/url"
	"slices"
	"strings"
	"sync/atomic"
)

// CertificateError says that a camera's certificate was not accepted. Nothing was sent to it.
type CertificateError struct {
	Fingerprint []byte // the SHA-256 of the certificate that it showed
	Cause       string
}

func (e *CertificateError) Error() string {
	return fmt.Sprintf("its certificate %s; if it is the camera's own, set tls_fingerprint (--tls-fingerprint) to %x", e.Cause, e.Fingerprint)
}

// verify accepts a pinned certificate whatever its names and dates, as cameras that sign
// their own get both wrong. Any other must be valid for the host.
func (o CameraOptions) verify(host string, chain []*x509.Certificate) error {
	fingerprint := sha256.Sum256(chain[0].Raw)
	if slices.ContainsFunc(o.Pinned, func(pin []byte) bool { return bytes.Equal(pin, fingerprint[:]) }) {
		return nil
	}
	if len(o.Pinned) > 0 && o.CA == nil {
		return &CertificateError{fingerprint[:], "is not the pinned one"}
	}
	options := x509.VerifyOptions{DNSName: host, Intermediates: x509.NewCertPool()}
	for _, issuer := range chain[1:] {
		options.Intermediates.AddCert(issuer)
	}
	if o.CA != nil {
		options.Roots = x509.NewCertPool()
		options.Roots.AppendCertsFromPEM(o.CA)
	}
	if _, err := chain[0].Verify(options); err != nil {
		// The rest of an expired certificate's error holds the time, which would fill the log.
		cause, _, _ := strings.Cut(strings.TrimPrefix(err.Error(), "x509: "), ": current time")
		return &CertificateError{fingerprint[:], "is not trusted (" + cause + ")"}
	}
	return nil
}

// tunnel does TLS for FFmpeg, which cannot pin a certificate and cannot verify rtsps at
// all. FFmpeg connects to it on loopback, so the very connection that carries the
// password is the one that was verified.
type tunnel struct {
	listener net.Listener
	remote   string
	dialer   tls.Dialer
	close    context.CancelFunc
	failure  atomic.Pointer[error] // of the last dial that failed
}

// startTunnel changes an rtsps or https URL to the one that FFmpeg should open.
func startTunnel(camera *url.URL, options CameraOptions) (*tunnel, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithCancel(context.Background())
	context.AfterFunc(ctx, func() { listener.Close() })
	host := camera.Hostname()
	t := &tunnel{listener: listener, remote: hostPort(camera), close: cancel, dialer: tls.Dialer{Config: &tls.Config{
		InsecureSkipVerify: true, // VerifyConnection takes its place
		VerifyConnection:   func(state tls.ConnectionState) error { return options.verify(host, state.PeerCertificates) },
		CipherSuites:       cameraCiphers(),
	}}}
	if camera.Scheme == "https" {
		go t.serveHTTP(ctx, &url.URL{Scheme: "https", Host: camera.Host})
	} else {
		go t.serveTCP(ctx)
	}
	camera.Scheme, camera.Host = strings.TrimSuffix(camera.Scheme, "s"), listener.Addr().String()
	return t, nil
}

// cameraCiphers adds to Go's own the RSA key exchange, which is all that many cameras have.
func cameraCiphers() []uint16 {
	ids := []uint16{
		tls.TLS_RSA_WITH_AES_128_GCM_SHA256, tls.TLS_RSA_WITH_AES_256_GCM_SHA384,
		tls.TLS_RSA_WITH_AES_128_CBC_SHA, tls.TLS_RSA_WITH_AES_256_CBC_SHA,
	}
	for _, suite := range tls.CipherSuites() {
		ids = append(ids, suite.ID)
	}
	return ids
}

func hostPort(camera *url.URL) string {
	usual := map[string]string{"rtsp": "554", "rtsps": "322", "http": "80", "https": "443"}
	return net.JoinHostPort(camera.Hostname(), cmp.Or(camera.Port(), usual[camera.Scheme]))
}

func (t *tunnel) dial(ctx context.Context, _, _ string) (net.Conn, error) {
	conn, err := t.dialer.DialContext(ctx, "tcp", t.remote)
	if err != nil {
		t.failure.Store(&err)
	}
	return conn, err
}

func (t *tunnel) serveTCP(ctx context.Context) {
	for near, err := t.listener.Accept(); err == nil; near, err = t.listener.Accept() {
		go func() {
			defer near.Close()
			far, err := t.dial(ctx, "", "")
			if err != nil {
				return
			}
			go func() { _, _ = io.Copy(far, near); far.Close() }()
			_, _ = io.Copy(near, far) // FFmpeg sees the end, whatever its cause
		}()
	}
}

// serveHTTP does more than serveTCP, because the Host header must name the real server.
func (t *tunnel) serveHTTP(ctx context.Context, server *url.URL) {
	quiet := log.New(io.Discard, "", 0)
	proxy := &httputil.ReverseProxy{
		Rewrite:   func(r *httputil.ProxyRequest) { r.SetURL(server) },
		Transport: &http.Transport{DialTLSContext: t.dial, DisableKeepAlives: true, DisableCompression: true},
		ModifyResponse: func(r *http.Response) error {
			if to, err := r.Location(); err == nil && to.Scheme == server.Scheme && hostPort(to) == t.remote {
				r.Header.Set("Location", to.RequestURI()) // stay in the tunnel
			}
			return nil
		},
		FlushInterval: -1, ErrorLog: quiet,
	}
	_ = (&http.Server{Handler: proxy, ErrorLog: quiet, BaseContext: func(net.Listener) context.Context { return ctx }}).Serve(t.listener) // until it closes
}

// port is 0 without a tunnel.
func (t *tunnel) port() int {
	if t == nil {
		return 0
	}
	return t.listener.Addr().(*net.TCPAddr).Port
}
