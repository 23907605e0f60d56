// Package embedded is nats-server inside our own programs.
package embedded

import (
	"context"
	"errors"
	"fmt"
	"log"
	"net"
	"os"
	"os/signal"
	"strconv"
	"sync"
	"syscall"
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

// Main must come first in main, and in TestMain if tests connect to the embedded
// broker. If this process was started to be the broker, Main does not return.
func Main() {
	broker.SelfServing = true
	home := broker.Home(os.Getenv(broker.HomeVariable))
	if home == "" {
		return
	}
	if err := serveDetached(home); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	os.Exit(0)
}

// serveDetached serves on loopback until it is idle, dismissed or signalled.
func serveDetached(home broker.Home) error {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()

	lock := home.StoreLock()
	defer lock.Close()
	if mine, err := lock.TryLock(); !mine {
		return err
	}
	s, err := start(home, &server.Options{Host: "127.0.0.1", Port: freePort()})
	if errors.Is(err, errPort) { // It was taken a moment after the look.
		s, err = start(home, &server.Options{Host: "127.0.0.1", Port: server.RANDOM_PORT})
	}
	if err != nil {
		return err
	}
	defer s.stop()

	// Clients that came and went between two checks show in the total.
	lastUsed, total := time.Now(), uint64(0)
	for time.Since(lastUsed) < idleTimeout {
		select {
		case <-ctx.Done():
			return nil
		case <-time.After(checkInterval):
		}
		if s.dismissed() {
			return nil
		}
		if err := s.mend(); err != nil {
			return err
		}
		if now := s.connections(); s.NumClients() > 0 || now != total {
			lastUsed, total = time.Now(), now
		}
	}
	return nil
}

// freePort is NATS's usual port, if nothing has it.
func freePort() int {
	listener, err := net.Listen("tcp", net.JoinHostPort("127.0.0.1", strconv.Itoa(server.DEFAULT_PORT)))
	if err != nil {
		return server.RANDOM_PORT
	}
	listener.Close()
	return server.DEFAULT_PORT
}

// Listen runs the embedded broker inside this process, on a host and port that
// other machines may reach, until stop is called. Beyond loopback it needs the
// user and password, or the token, of login. It takes the store over from a
// detached broker; this user's commands follow without being told the password.
func Listen(ctx context.Context, hostPort string, login broker.Flags) (stop func(), err error) {
	options, err := listenOptions(hostPort, login.Resolved())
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
	s, err := start(home, options)
	if err != nil {
		lock.Close()
		return nil, err
	}
	running, stopMending := context.WithCancel(context.Background())
	var mending sync.WaitGroup
	mending.Go(func() {
		for streams.Sleep(running, checkInterval) {
			if err := s.mend(); err != nil {
				log.Printf("broker: %v", err)
				streams.Sleep(running, remeasure)
			}
		}
	})
	return func() {
		stopMending()
		mending.Wait()
		s.stop()
		lock.Close()
	}, nil
}

func listenOptions(hostPort string, login broker.Flags) (*server.Options, error) {
	address, err := net.ResolveTCPAddr("tcp", hostPort)
	if err != nil {
		return nil, fmt.Errorf("the broker's address must be like 0.0.0.0:4222: %w", err)
	}
	options := &server.Options{Port: address.Port}
	if address.Port == 0 {
		options.Port = server.RANDOM_PORT
	}
	if address.IP != nil {
		options.Host = address.IP.String()
	}
	switch {
	case login.Token != "":
		options.Authorization = login.Token
	case login.User != "" && login.Password != "":
		options.Username, options.Password = login.User, login.Password
	case !address.IP.IsLoopback():
		return nil, fmt.Errorf("a broker on %s needs credentials: set NATS_USER and NATS_PASSWORD, or NATS_TOKEN", hostPort)
	}
	return options, nil
}
