package streams

import (
	"errors"
	"fmt"
	"strings"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
)

var (
	// ErrFull is wrapped by errors that mean the broker has no room.
	ErrFull = errors.New("the broker's store is full")
	// ErrUnavailable is wrapped by Do's error when Patience runs out.
	ErrUnavailable = errors.New("JetStream is not available")
)

// makeRoom is the advice that goes with ErrFull.
const makeRoom = "see what is stored with `reduce list` and make room with `reduce remove SOURCE`, or give the broker more disk"

// The server's codes that nats.go does not name.
const (
	codeAccountResources = 10002
	codeNoPeers          = 10005
	codeResources        = 10023
	codeStorage          = 10047
	codeNotClustered     = 10074
	codeStoreFailed      = 10077
	codeMaxBytesRequired = 10113
	codeStreamMaxBytes   = 10122
	codeDuplicateInHand  = 10158
)

func code(err error) jetstream.ErrorCode {
	if api, ok := errors.AsType[*jetstream.APIError](err); ok {
		return api.ErrorCode
	}
	return 0
}

// says reports whether the server's own words hold the text.
func says(err error, text string) bool {
	api, ok := errors.AsType[*jetstream.APIError](err)
	return ok && strings.Contains(api.Description, text)
}

// Final returns err, with advice, if trying again cannot help, and otherwise nil.
func Final(err error) error {
	switch {
	case errors.Is(err, ErrFull), errors.Is(err, nats.ErrConnectionClosed), errors.Is(err, nats.ErrMaxPayload), errors.Is(err, nats.ErrPermissionViolation):
		return err
	case errors.Is(err, jetstream.ErrJetStreamNotEnabled), errors.Is(err, jetstream.ErrJetStreamNotEnabledForAccount):
		return fmt.Errorf("%w; start the server with -js", err)
	case says(err, " large"):
		return err
	case says(err, "no space"):
		return fmt.Errorf("%w (%w): free some of its disk, and restart it", ErrFull, err)
	}
	switch code(err) {
	case codeAccountResources, codeResources, codeStorage, codeStreamMaxBytes, codeStoreFailed, codeNoPeers:
		if says(err, "insufficient") || says(err, "exceed") {
			return fmt.Errorf("%w (%w): %s", ErrFull, err, makeRoom)
		}
		return nil
	case jetstream.JSErrCodeStreamNameInUse, codeDuplicateInHand: // Somebody is just doing the same.
		return nil
	}
	if api, ok := errors.AsType[*jetstream.APIError](err); ok && (api.Code == 400 || api.Code == 404) || says(err, "not supported") {
		return err
	}
	return nil
}

// Refused reports whether the fault lies with one request or its subject, and not
// with the broker's state, which may mend.
func Refused(err error) bool {
	return Final(err) != nil && !errors.Is(Final(err), ErrFull) && !errors.Is(err, nats.ErrConnectionClosed) &&
		!errors.Is(err, jetstream.ErrJetStreamNotEnabled) && !errors.Is(err, jetstream.ErrJetStreamNotEnabledForAccount)
}

func giveUp(err error) error {
	hint := "is the server up, with -js?"
	if strings.Contains(err.Error(), "peers") || strings.Contains(err.Error(), "insufficient") {
		hint = "a cluster of fewer than three servers needs --replicas"
	}
	return fmt.Errorf("%w after %v (%w): %s", ErrUnavailable, Patience, err, hint)
}
