package embedded

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"os"
	"strconv"
	"strings"
	"time"

	"github.com/nats-io/nats-server/v2/server"

	"github.com/kinesix/kinesix/internal/bus/broker"
)

// storeVersion is that of the folder's layout and of the streams in it.
const storeVersion = 1

var errPort = errors.New("cannot listen")

// settings are those of one broker, through any restarts of its server.
type settings struct {
	home broker.Home
	host string
	port int
	// login is accepted as well as this user's token.
	login broker.Flags
}

// running is a server that has recorded its address.
type running struct {
	*server.Server
	settings
	log   *problemLog
	token string
	// limit is the user's for the store, if any, and allowed is the one in force.
	limit, allowed int64
	// shared is how much of the disk was free when the streams last got their shares.
	shared   int64
	measured time.Time
}

// start needs the Home's StoreLock to be held.
func start(s settings) (r *running, err error) {
	r = &running{settings: s, log: new(problemLog)}
	// Until now, anybody may have had the port that is recorded.
	if err := cmp.Or(s.home.Dismiss(), checkVersion(s.home.File("version"))); err != nil {
		return nil, err
	}
	if r.limit, err = storeLimit(); err != nil {
		return nil, err
	}
	if r.token, err = s.home.Token(broker.TokenName); err != nil {
		return nil, err
	}
	door := &doorkeeper{token: r.token, login: s.login, open: make(chan struct{})}
	r.Server, err = server.NewServer(&server.Options{
		Host: s.host, Port: s.port, NoSigs: true, CustomClientAuthentication: door,
		JetStream: true, StoreDir: string(s.home), JetStreamMaxStore: unlimited,
		SyncInterval: time.Second, // By default a power cut can take two minutes of acknowledged messages.
	})
	if err != nil {
		return nil, err
	}
	r.SetLogger(r.log, false, false)
	r.Start()
	err = r.open()
	close(door.open)
	if err != nil {
		r.Shutdown()
		r.WaitForShutdown()
		return nil, err
	}
	return r, nil
}

// open prepares the store, and then tells clients where to come.
func (r *running) open() error {
	listening, ok := r.Addr().(*net.TCPAddr)
	switch {
	case !r.JetStreamEnabled():
		return fmt.Errorf("cannot open the store in %s", r.home)
	case !ok:
		return fmt.Errorf("%w on %s:%d", errPort, r.host, r.port)
	}
	r.keepReserve()
	if err := r.shareOut(); err != nil {
		return err
	}
	local := *listening
	if r.port = local.Port; local.IP.IsUnspecified() {
		local.IP = net.IPv4(127, 0, 0, 1)
	}
	return r.home.Record(broker.Address{Host: local.String(), ID: r.ID(), PID: os.Getpid(), Token: r.token})
}

func (r *running) dismissed() bool {
	_, err := r.home.Address()
	return errors.Is(err, fs.ErrNotExist)
}

// connections counts the clients that there have ever been.
func (r *running) connections() uint64 {
	status, err := r.Varz(nil)
	if err != nil {
		return 0
	}
	return status.TotalConnections
}

func (r *running) stop() {
	_ = r.home.Dismiss() // Clients see through an address that is left behind.
	r.Shutdown()
	r.WaitForShutdown()
}

func checkVersion(path string) error {
	data, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) || err == nil && len(data) == 0 {
		return os.WriteFile(path, fmt.Appendln(nil, storeVersion), 0o600)
	}
	if err != nil {
		return err
	}
	text := strings.TrimSpace(string(data))
	if version, err := strconv.Atoi(text); err != nil || version > storeVersion {
		return fmt.Errorf("the store has version %.20q, and this Kinesix reads up to %d; upgrade it", text, storeVersion)
	}
	return nil
}
