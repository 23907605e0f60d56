// Package broker connects to NATS: to the server that the user names, or else to
// the embedded broker, which it starts if need be. The server itself is in the
// package embedded, so that subscribers need not link it.
package broker

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/nats-io/nats.go"
)

// Flags say where the broker is and how to log in. Embed them in a kong command.
// The fields hold only what was given as flags; Connect adds the environment,
// under the names that the nats client uses.
type Flags struct {
	URL      string `name:"nats" group:"NATS" placeholder:"URL" help:"Server, or several with commas ($$NATS_URL). Default: the embedded broker."`
	Creds    string `group:"NATS" placeholder:"FILE" help:"Credentials file ($$NATS_CREDS)."`
	NKey     string `name:"nkey" group:"NATS" placeholder:"FILE" help:"NKey seed file ($$NATS_NKEY)."`
	User     string `group:"NATS" placeholder:"NAME" help:"User name ($$NATS_USER)."`
	Password string `group:"NATS" placeholder:"TEXT" help:"Password. Prefer $$NATS_PASSWORD, which other users cannot see."`
	Token    string `group:"NATS" placeholder:"TEXT" help:"Token. Prefer $$NATS_TOKEN."`
	CA       string `name:"tlsca" group:"NATS" placeholder:"FILE" help:"Certificate authority to trust ($$NATS_CA)."`
	Cert     string `name:"tlscert" group:"NATS" placeholder:"FILE" help:"Client certificate ($$NATS_CERT)."`
	Key      string `name:"tlskey" group:"NATS" placeholder:"FILE" help:"Its private key ($$NATS_KEY)."`
	Replicas int    `group:"NATS" placeholder:"N" help:"Copies of each stream that has to be created. Default: 3 on a cluster, else 1."`
}

func (f *Flags) variables() map[string]*string {
	return map[string]*string{
		"NATS_URL": &f.URL, "NATS_CREDS": &f.Creds, "NATS_NKEY": &f.NKey,
		"NATS_USER": &f.User, "NATS_PASSWORD": &f.Password, "NATS_TOKEN": &f.Token,
		"NATS_CA": &f.CA, "NATS_CERT": &f.Cert, "NATS_KEY": &f.Key,
	}
}

// Resolved returns the flags with the environment filling in those not given.
func (f Flags) Resolved() Flags {
	for name, value := range f.variables() {
		*value = cmp.Or(*value, os.Getenv(name))
	}
	return f
}

// Environ returns the flags, but for Replicas, as variables to add to a child
// process's environment, which keeps passwords out of its arguments.
func (f Flags) Environ() []string {
	var environ []string
	for name, value := range f.variables() {
		if *value != "" {
			environ = append(environ, name+"="+*value)
		}
	}
	return environ
}

// Embedded reports whether Connect will use the embedded broker.
func (f Flags) Embedded() bool { return f.Resolved().URL == "" }

// Connect returns a connection that notices a dead link within seconds and
// reconnects for ever. The first attempt fails in bounded time.
func (f Flags) Connect(ctx context.Context, extra ...nats.Option) (*nats.Conn, error) {
	f = f.Resolved()
	if f.URL == "" {
		return ConnectEmbedded(ctx, extra...)
	}

	login, err := f.login()
	if err != nil {
		return nil, err
	}
	nc, err := nats.Connect(f.URL, append(login, withDefaults(extra)...)...)
	if errors.Is(err, nats.ErrAuthorization) && len(login) == 0 && leadsToEmbedded(f.URL) {
		return ConnectEmbedded(ctx, extra...)
	}
	if err != nil {
		return nil, f.explain(err)
	}
	return nc, nil
}

func withDefaults(extra []nats.Option) []nats.Option {
	return append([]nats.Option{
		nats.Name("kinesix " + filepath.Base(os.Args[0])),
		nats.Timeout(5 * time.Second),
		nats.MaxReconnects(-1),
		nats.ReconnectWait(250 * time.Millisecond),
		nats.IgnoreAuthErrorAbort(),
		nats.PingInterval(3 * time.Second),
		nats.MaxPingsOutstanding(2),
		nats.FlusherTimeout(10 * time.Second),
		// Whatever matters comes back from the call that it affects: see streams.WatchDenials.
		nats.ErrorHandler(func(*nats.Conn, *nats.Subscription, error) {}),
	}, extra...)
}

func (f Flags) login() ([]nats.Option, error) {
	var options []nats.Option
	switch {
	case f.Token != "":
		options = append(options, nats.Token(f.Token))
	case f.User != "" && f.Password == "": // The nats client takes a lone user for a token.
		options = append(options, nats.Token(f.User))
	case f.User != "":
		options = append(options, nats.UserInfo(f.User, f.Password))
	}
	if f.Creds != "" {
		options = append(options, nats.UserCredentials(f.Creds))
	}
	if f.NKey != "" {
		option, err := nats.NkeyOptionFromSeed(f.NKey)
		if err != nil {
			return nil, fmt.Errorf("nkey %s: %w", f.NKey, err)
		}
		options = append(options, option)
	}
	if f.CA != "" {
		options = append(options, nats.RootCAs(f.CA))
	}
	if (f.Cert == "") != (f.Key == "") {
		return nil, errors.New("a client certificate needs both --tlscert and --tlskey (NATS_CERT and NATS_KEY)")
	}
	if f.Cert != "" {
		options = append(options, nats.ClientCert(f.Cert, f.Key))
	}
	return options, nil
}

// explain names the server and the likely remedy, and never a password.
func (f Flags) explain(err error) error {
	// The error for an address that does not parse quotes parts of it.
	if strings.Contains(f.URL, "@") && strings.HasPrefix(err.Error(), "parse ") {
		return errors.New("the NATS address is not a valid URL; give a password with punctuation in NATS_PASSWORD")
	}
	hint := ""
	switch {
	case strings.Contains(strings.ToLower(err.Error()), "authorization violation"):
		hint = " (check --creds, --nkey, --token, or --user and --password; an embedded broker keeps its token in kinesix/broker.token of its user's state folder)"
	case errors.As(err, new(*tls.CertificateVerificationError)):
		hint = " (name the server's certificate authority with --tlsca)"
	}
	return fmt.Errorf("cannot connect to %s: %w%s", f.URL[strings.LastIndexByte(f.URL, '@')+1:], err, hint)
}
