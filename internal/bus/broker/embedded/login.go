package embedded

import (
	"crypto/subtle"
	"net"

	"github.com/nats-io/nats-server/v2/server"

	"github.com/kinesix/kinesix/internal/bus/broker"
)

// doorkeeper lets in this user's programs, which know the token, and whoever has
// the login that `ingest serve --broker-listen` was given.
type doorkeeper struct {
	token string
	login broker.Flags
	// open is closed once the store is ready for clients from outside the process.
	open chan struct{}
}

// Check makes a doorkeeper a server.Authentication.
func (d *doorkeeper) Check(client server.ClientAuthentication) bool {
	matches := func(given, want string) bool {
		return want != "" && subtle.ConstantTimeCompare([]byte(given), []byte(want)) == 1
	}
	given := client.GetOpts()
	if !matches(given.Token, d.token) && !matches(given.Token, d.login.Token) &&
		(!matches(given.Username, d.login.User) || !matches(given.Password, d.login.Password)) {
		return false
	}
	if _, outside := client.RemoteAddress().(*net.TCPAddr); outside {
		<-d.open
	}
	return true
}
