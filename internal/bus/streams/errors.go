package streams

import (
	"errors"
	"fmt"
	"strings"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
)

// ErrFull is wrapped by errors that mean the broker has no room.
var ErrFull = errors.New("the broker's store is full")

// MakeRoom is the advice that goes with ErrFull.
const MakeRoom = "see what is stored with `reduce list` and make room with `reduce remove SOURCE`, or give the broker more disk"

// The server's codes that nats.go does not name.
const (
	codeAccountResources = 10002
	codeNoPeers          = 10005
	codeResources        = 10023
	codeStorage          = 10047
	codeStoreFailed      = 10077
	codeStreamMaxBytes   = 10122
)

// Final returns err, with advice, if trying again cannot help, and otherwise nil.
func Final(err error) error {
	if errors.Is(err, nats.ErrConnectionClosed) || errors.Is(err, nats.ErrMaxPayload) {
		return err
	}
	if errors.Is(err, jetstream.ErrJetStreamNotEnabled) || errors.Is(err, jetstream.ErrJetStreamNotEnabledForAccount) {
		return fmt.Errorf("%w; start the server with -js", err)
	}
	var api *jetstream.APIError
	if !errors.As(err, &api) {
		return nil
	}
	says := func(text string) bool { return strings.Contains(api.Description, text) }
	if says("no space") {
		return fmt.Errorf("%w (%s): free some of its disk, and restart it", ErrFull, api.Description)
	}
	switch api.ErrorCode {
	case codeAccountResources, codeResources, codeStorage, codeStreamMaxBytes, codeStoreFailed, codeNoPeers:
		if says("insufficient") || says("exceed") {
			return fmt.Errorf("%w (%s): %s", ErrFull, api.Description, MakeRoom)
		}
		return nil
	case jetstream.JSErrCodeStreamNameInUse: // Somebody has just created it.
		return nil
	}
	if api.Code == 400 || api.Code == 404 || says("not supported") {
		return err
	}
	return nil
}

// ErrUnavailable is wrapped by Retry's error when Patience runs out.
var ErrUnavailable = errors.New("JetStream is not available")

func giveUp(err error) error {
	hint := "is the server up, with -js, and may this user reach $JS.API?"
	if strings.Contains(err.Error(), "peers") || strings.Contains(err.Error(), "insufficient") {
		hint = "a cluster of fewer than three servers needs --replicas"
	}
	return fmt.Errorf("%w after %v (%w): %s", ErrUnavailable, Patience, err, hint)
}
