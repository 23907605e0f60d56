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
}

// Listen takes a host and port. Beyond loopback it needs a password.
func Listen(hostPort string) (*Page, error) {
	address, err := net.ResolveTCPAddr("tcp", hostPort)
	if err != nil {
		return nil, fmt.Errorf("the page's address must be like 127.0.0.1:8420: %w", err)
	}
	page := &Page{user: cmp.Or(os.Getenv(UserVariable), defaultUser), password: os.Getenv(PasswordVariable)}
	if !address.IP.IsLoopback() && page.password == "" {
		return nil, fmt.Errorf("a page on %s needs credentials: set %s", hostPort, PasswordVariable)
	}
	if page.listener, err = net.ListenTCP("tcp", address); err != nil {
		return nil, fmt.Errorf("%w (choose another address with --listen)", err)
	}
	return page, nil
}

// URL is the page's address.
func (p *Page) URL() string { return "http://" + p.listener.Addr().String() + "/" }

// Close stops listening.
func (p *Page) Close() error { return p.listener.Close() }

func (p *Page) guard(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		header := w.Header()
		header.Set("Content-Security-Policy", "default-src 'self'; frame-ancestors 'none'")
		header.Set("Cross-Origin-Resource-Policy", "same-origin")
		header.Set("X-Content-Type-Options", "nosniff")
		header.Set("Cache-Control", "no-store")
		switch {
		case p.password != "" && !p.admits(r):
			header.Set("WWW-Authenticate", `Basic realm="Kinesix", charset="UTF-8"`)
			http.Error(w, "a user name and password are needed", http.StatusUnauthorized)
		case p.password == "" && !isLoopback(r.Host):
			// Otherwise any web site could watch, by pointing its own name at 127.0.0.1.
			http.Error(w, "to use this page under another host name, set "+PasswordVariable, http.StatusForbidden)
		default:
			next.ServeHTTP(w, r)
		}
	})
}

func (p *Page) admits(r *http.Request) bool {
	user, password, _ := r.BasicAuth()
	return subtle.ConstantTimeCompare([]byte(user+":"+password), []byte(p.user+":"+p.password)) == 1
}

func isLoopback(hostPort string) bool {
	host := (&url.URL{Host: hostPort}).Hostname()
	return host == "localhost" || net.ParseIP(host).IsLoopback()
}
