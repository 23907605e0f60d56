package broker

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"strings"
	"time"

	"github.com/nats-io/nats.go"
)

const (
	// startTimeout allows for checking a large store after a crash.
	startTimeout = 30 * time.Second
	pollInterval = 2 * time.Millisecond
)

// dialer leads every connection attempt, reconnections too, to the embedded
// broker, wherever it now listens, and starts one if there is none.
type dialer struct {
	ctx     context.Context // nats.CustomDialer takes none
	home    Home
	address Address // of the latest connection
	err     error
}

// ConnectEmbedded is Flags.Connect for the embedded broker, whatever NATS_URL says.
func ConnectEmbedded(ctx context.Context, extra ...nats.Option) (*nats.Conn, error) {
	home, err := FindHome()
	if err != nil {
		return nil, err
	}
	d := &dialer{ctx: ctx, home: home}
	options := append(withDefaults(extra),
		nats.SetCustomDialer(d),
		nats.TokenHandler(func() string { return d.address.Token }),
	)
	nc, err := nats.Connect(nats.DefaultURL, options...)
	if err != nil && d.err == nil { // It was just exiting for want of clients.
		nc, err = nats.Connect(nats.DefaultURL, options...)
	}
	if err != nil {
		return nil, fmt.Errorf("the embedded broker in %s: %w", home, err)
	}
	return nc, nil
}

// URL is where nc is connected, without any password or token. The connection's own
// ConnectedUrl does not follow the embedded broker to another port.
func URL(nc *nats.Conn) string { return "nats://" + nc.ConnectedAddr() }

// leadsToEmbedded reports whether a URL without a login is that of this user's broker.
func leadsToEmbedded(url string) bool {
	home, err := FindHome()
	if err != nil {
		return false
	}
	address, err := home.Address()
	host := strings.Replace(strings.TrimSuffix(strings.TrimPrefix(url, "nats://"), "/"), "localhost", "127.0.0.1", 1)
	return err == nil && (host == address.Host || fmt.Sprint(host, ":", nats.DefaultPort) == address.Host) && home.serving(address)
}

func (d *dialer) Dial(_, _ string) (net.Conn, error) {
	conn, err := d.dialRecorded()
	if err != nil {
		conn, err = d.start()
	}
	d.err = err
	return conn, err
}

// dialRecorded sends nothing until the server's greeting shows that it is ours.
func (d *dialer) dialRecorded() (net.Conn, error) {
	address, err := d.home.Address()
	if err != nil {
		return nil, err
	}
	conn, err := net.DialTimeout("tcp", address.Host, time.Second)
	if err != nil {
		return nil, err
	}
	reader := bufio.NewReader(conn)
	_ = conn.SetReadDeadline(time.Now().Add(time.Second)) // The client sets its own next.
	greeting, err := reader.ReadSlice('\n')
	if err != nil || !bytes.Contains(greeting, []byte(`"`+address.ID+`"`)) {
		conn.Close()
		return nil, errors.New("another server has the port")
	}
	// Any user can learn the id, and repeat it on the port of a broker that was killed.
	if !d.home.serving(address) {
		conn.Close()
		return nil, errors.New("the broker has gone")
	}
	d.address = address
	return greetedConn{conn, io.MultiReader(bytes.NewReader(bytes.Clone(greeting)), reader)}, nil
}

// greetedConn gives back the greeting that was read from it.
type greetedConn struct {
	net.Conn
	reader io.Reader
}

func (c greetedConn) Read(p []byte) (int, error) { return c.reader.Read(p) }

// start waits for a broker to answer, and launches one unless somebody else is.
func (d *dialer) start() (net.Conn, error) {
	lock := d.home.StartLock()
	defer lock.Close()

	var exited <-chan error
	for deadline := time.Now().Add(startTimeout); time.Now().Before(deadline); {
		mine, err := lock.TryLock()
		if err != nil {
			return nil, err
		}
		if conn, err := d.dialRecorded(); err == nil {
			return conn, nil
		}
		if mine && exited == nil {
			if exited, err = launch(d.home); err != nil {
				return nil, err
			}
		}
		select {
		case err := <-exited:
			if err != nil {
				return nil, err
			}
			exited = nil // An earlier broker still had the store.
		case <-time.After(pollInterval):
		case <-d.ctx.Done():
			return nil, d.ctx.Err()
		}
	}
	return nil, fmt.Errorf("no answer in %v; see %s", startTimeout, d.home.File("broker.log"))
}
