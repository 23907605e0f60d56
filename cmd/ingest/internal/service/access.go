package service

import (
	"cmp"
	"crypto/subtle"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"os"
)

// The variables that hold the page's login.
const (
	UserVariable     = "KINESIX_PAGE_USER"
	PasswordVariable = "KINESIX_PAGE_PASSWORD"

	defaultUser = "kinesix"
)

// Page is where the live page, the metrics and the health endpoint are served.
type Page struct {
	listener       net.Listener
	user, password string
	token          string
}

// Listen takes a host and port. Given a password, which it needs beyond loopback, it asks for
// that on every path. Otherwise it asks for the token, on all paths but those of health.
func Listen(hostPort, token string) (*Page, error) {
	address, err := net.ResolveTCPAddr("tcp", hostPort)
	if err != nil {
		return nil, fmt.Errorf("the page's address must be like 127.0.0.1:8420: %w", err)
	}
	page := &Page{user: cmp.Or(os.Getenv(UserVariable), defaultUser), password: os.Getenv(PasswordVariable), token: token}
	if !address.IP.IsLoopback() && page.password == "" {
		return nil, fmt.Errorf("a page on %s needs credentials: set %s", hostPort, PasswordVariable)
	}
	if page.listener, err = net.ListenTCP("tcp", address); err != nil {
		return nil, fmt.Errorf("%w (choose another address with --listen)", err)
	}
	return page, nil
}

// URL is the page's address. It holds no secret.
func (p *Page) URL() string { return "http://" + p.listener.Addr().String() + "/" }

// NeedsToken reports whether a browser must first open the URL with "?token=" and the token.
func (p *Page) NeedsToken() bool { return p.password == "" }

// Close stops listening.
func (p *Page) Close() error { return p.listener.Close() }

// guard serves the open routes to any user of this machine, and the private ones to their owner.
func (p *Page) guard(open *http.ServeMux, private http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		header := w.Header()
		header.Set("Content-Security-Policy", "default-src 'self'; img-src 'self' data:; frame-ancestors 'none'")
		header.Set("Cross-Origin-Resource-Policy", "same-origin")
		header.Set("Referrer-Policy", "no-referrer")
		header.Set("X-Content-Type-Options", "nosniff")
		header.Set("Cache-Control", "no-store")
		switch _, openRoute := open.Handler(r); {
		case !p.NeedsToken() && !p.isOwner(r):
			if r.Header.Get("X-Requested-With") == "" { // a login prompt would hide the 401 from the page's script
				header.Set("WWW-Authenticate", `Basic realm="Kinesix", charset="UTF-8"`)
			}
			http.Error(w, "a user name and password are needed", http.StatusUnauthorized)
		case p.NeedsToken() && !isLoopback(r.Host):
			// Otherwise any web site could look, by pointing its own name at 127.0.0.1.
			http.Error(w, "to use this page under another host name, set "+PasswordVariable, http.StatusForbidden)
		case openRoute != "":
			open.ServeHTTP(w, r)
		case !p.isOwner(r):
			header.Set("WWW-Authenticate", `Bearer realm="Kinesix"`)
			http.Error(w, "This page needs its token. Open the address that `ingest serve` printed when it started, or add\n"+
				"?token= and the text of the file page.token, in the folder ~/.local/state/kinesix of the user who runs it.", http.StatusUnauthorized)
		default:
			if p.NeedsToken() && r.URL.Query().Has("token") { // for the page's later requests
				http.SetCookie(w, &http.Cookie{Name: p.cookieName(), Value: p.token, Path: "/", HttpOnly: true, SameSite: http.SameSiteStrictMode})
			}
			private.ServeHTTP(w, r)
		}
	})
}

// isOwner reports whether a request has the login or, if there is none, the token.
func (p *Page) isOwner(r *http.Request) bool {
	if !p.NeedsToken() {
		user, password, _ := r.BasicAuth()
		return same(user+":"+password, p.user+":"+p.password)
	}
	cookie, err := r.Cookie(p.cookieName())
	return err == nil && same(cookie.Value, p.token) || same(r.URL.Query().Get("token"), p.token) ||
		same(r.Header.Get("Authorization"), "Bearer "+p.token)
}

// cookieName tells two services apart, as a host's ports share their cookies.
func (p *Page) cookieName() string {
	return fmt.Sprint("kinesix-", p.listener.Addr().(*net.TCPAddr).Port)
}

func same(given, secret string) bool {
	return subtle.ConstantTimeCompare([]byte(given), []byte(secret)) == 1
}

func isLoopback(hostPort string) bool {
	host := (&url.URL{Host: hostPort}).Hostname()
	return host == "localhost" || net.ParseIP(host).IsLoopback()
}
