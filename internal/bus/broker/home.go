package broker

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"
)

// Home is the folder of the embedded broker: its store, its locks and its address.
type Home string

// FindHome returns the user's Home, creating it if need be.
func FindHome() (Home, error) {
	state := os.Getenv("XDG_STATE_HOME")
	if state == "" {
		user, err := os.UserHomeDir()
		if err != nil {
			return "", fmt.Errorf("no folder for the embedded broker (set XDG_STATE_HOME): %w", err)
		}
		state = filepath.Join(user, ".local", "state")
	}
	dir, err := filepath.Abs(filepath.Join(state, "kinesix"))
	if err == nil {
		err = os.MkdirAll(dir, 0o700)
	}
	if info, _ := os.Stat(dir); err == nil && info != nil && info.Mode()&0o077 != 0 { // Somebody else made it.
		_ = os.Chmod(dir, 0o700) // Failing that, the files in it are still closed.
	}
	if err != nil {
		return "", fmt.Errorf("no folder for the embedded broker (set XDG_STATE_HOME): %w", err)
	}
	return Home(dir), nil
}

// File is the path of a file in the Home.
func (h Home) File(name string) string { return filepath.Join(string(h), name) }

// StoreLock is held by the running broker.
func (h Home) StoreLock() *flock.Flock { return flock.New(h.File("store.lock")) }

// StartLock is held by whoever is starting a broker, so that the others wait.
func (h Home) StartLock() *flock.Flock { return flock.New(h.File("start.lock")) }

// Address is what a running broker records in its Home.
type Address struct {
	// Host is a host and a port.
	Host string `json:"host"`
	// ID tells this broker from a stranger that has since taken its port.
	ID    string `json:"id"`
	PID   int    `json:"pid"`
	Token string `json:"token,omitempty"`
}

const addressFile = "broker.json"

// Address returns what the last broker recorded. It may have died since.
func (h Home) Address() (Address, error) {
	var address Address
	data, err := os.ReadFile(h.File(addressFile))
	if err == nil {
		err = json.Unmarshal(data, &address)
	}
	return address, err
}

// serving reports whether the broker that recorded an address is alive. Another
// removes the record as soon as it has the lock.
func (h Home) serving(address Address) bool {
	lock := h.StoreLock()
	defer lock.Close()
	if free, _ := lock.TryRLock(); free {
		return false
	}
	now, _ := h.Address()
	return now == address
}

// Record writes the address for this user alone to read. A client that catches
// the file half written tries again.
func (h Home) Record(address Address) error {
	data, err := json.Marshal(address)
	if err != nil {
		return err
	}
	return os.WriteFile(h.File(addressFile), data, 0o600)
}

// Dismiss removes the address, which also tells a detached broker to exit.
func (h Home) Dismiss() error { return os.RemoveAll(h.File(addressFile)) }
