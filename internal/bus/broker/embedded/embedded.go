// Package embedded is nats-server inside our own programs.
package embedded

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"sync"
	"time"

	"github.com/nats-io/nats-server/v2/server"

	"github.com/kinesix/kinesix/internal/bus/broker"
	"github.com/kinesix/kinesix/internal/bus/streams"
)

const (
	idleTimeout   = 10 * time.Second
	checkInterval = 100 * time.Millisecond
	// handover is how long a broker may take to let go of the store.
	handover = 10 * time.Second
)

// Command is the hidden subcommand that a client starts when no broker is running.
type Command struct {
	Home broker.Home `arg:""`
}

// Run serves on loopback until the broker is idle or dismissed, or ctx ends.
func (c *Command) Run(ctx context.Context) error {
	home := c.Home
	lock := home.StoreLock()
	defer lock.Close()
	if mine, err := lock.TryLock(); !mine {
		return err
	}
	s, err := start(settings{home: home, host: "127.0.0.1", port: server.DEFAULT_PORT})
	if errors.Is(err, errPort) {
		s, err = start(settings{home: home, host: "127.0.0.1", port: server.RANDOM_PORT})
	}
	if err != nil {
		return err
	}
	defer s.stop()

	// Clients that came and went between two checks show in the total.
	lastUsed, total := time.Now(), uint64(0)
	return s.watch(ctx, func() bool {
		if now := s.connections(); s.NumClients() > 0 || now != total {
			lastUsed, total = time.Now(), now
		}
		return s.dismissed() || time.Since(lastUsed) > idleTimeout
	})
}

// Listen runs the embedded broker inside this process, on a host and port that
// other machines may reach, until stop is called. Beyond loopback it needs the
// user and password, or the token, of login. It takes the store over from a
// detached broker; this user's commands follow with their own token.
func Listen(ctx context.Context, hostPort string, login broker.Flags) (stop func(), err error) {
	options, err := listenSettings(hostPort, login.Resolved())
	if err != nil {
		return nil, err
	}
	home, err := broker.FindHome()
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, handover)
	defer cancel()

	starting, lock := home.StartLock(), home.StoreLock()
	defer starting.Close()
	if _, err := starting.TryLockContext(ctx, checkInterval); err != nil {
		return nil, fmt.Errorf("waiting for the embedded broker in %s: %w", home, err)
	}
	previous, previousErr := home.Address()
	if err := home.Dismiss(); err != nil {
		return nil, err
	}
	if _, err := lock.TryLockContext(ctx, checkInterval/10); err != nil {
		if previousErr == nil {
			previousErr = home.Record(previous)
		}
		return nil, errors.Join(fmt.Errorf("process %d is already serving the store in %s", previous.PID, home), previousErr)
	}
	options.home = home
	s, err := start(options)
	if err != nil {
		lock.Close()
		return nil, err
	}
	running, stopMending := context.WithCancel(context.Background())
	var mending sync.WaitGroup
	mending.Go(func() {
		_ = streams.Forever(running, func() error { return s.watch(running, func() bool { return false }) }) // The server logs why it cannot start.
	})
	return func() {
		stopMending()
		mending.Wait()
		s.stop()
		lock.Close()
	}, nil
}

// ErrAddress is wrapped by Listen's error if it was asked for what can never work.
var ErrAddress = errors.New("the broker's address")

func listenSettings(hostPort string, login broker.Flags) (settings, error) {
	address, err := net.ResolveTCPAddr("tcp", hostPort)
	if err != nil {
		return settings{}, fmt.Errorf("%w must be like 0.0.0.0:4222: %w", ErrAddress, err)
	}
	if !address.IP.IsLoopback() && login.Token == "" && (login.User == "" || login.Password == "") {
		return settings{}, fmt.Errorf("%w %s needs credentials: set NATS_USER and NATS_PASSWORD, or NATS_TOKEN", ErrAddress, hostPort)
	}
	s := settings{port: cmp.Or(address.Port, server.RANDOM_PORT), login: login}
	if address.IP != nil {
		s.host = address.IP.String()
	}
	return s, nil
}
