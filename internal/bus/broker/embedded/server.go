package embedded

import (
	"errors"
	"fmt"
	"io/fs"
	"net"
	"os"
	"strconv"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/nats-io/nats-server/v2/server"

	"github.com/kinesix/kinesix/internal/bus/broker"
)

const (
	// storeVersion is that of the folder's layout and of the streams in it.
	storeVersion = 1
	// limitVariable caps the store, which otherwise may take 75% of the free disk.
	limitVariable = "KINESIX_STORE_LIMIT"
)

var errPort = errors.New("cannot listen")

// running is a server that has recorded its address.
type running struct {
	*server.Server
	home    broker.Home
	options *server.Options
	log     *problemLog
	started time.Time
}

// start needs the Home's StoreLock to be held.
func start(home broker.Home, options *server.Options) (*running, error) {
	if err := checkVersion(home.File("version")); err != nil {
		return nil, err
	}
	if text := os.Getenv(limitVariable); text != "" {
		limit, err := humanize.ParseBytes(text)
		if err != nil {
			return nil, fmt.Errorf("%s=%s is not a size such as 20GB", limitVariable, text)
		}
		options.JetStreamMaxStore = int64(limit)
	}
	options.JetStream, options.StoreDir, options.NoSigs = true, string(home), true
	s, err := server.NewServer(options.Clone())
	if err != nil {
		return nil, err
	}
	problems := new(problemLog)
	s.SetLogger(problems, false, false)
	s.Start()

	listening, ok := s.Addr().(*net.TCPAddr)
	switch {
	case !s.JetStreamEnabled():
		err = fmt.Errorf("cannot open the store in %s", home)
	case !ok:
		err = fmt.Errorf("%w on %s:%d", errPort, options.Host, options.Port)
	default:
		local := *listening
		if local.IP.IsUnspecified() {
			local.IP = net.IPv4(127, 0, 0, 1)
		}
		err = home.Record(broker.Address{
			Host: local.String(), ID: s.ID(), PID: os.Getpid(),
			User: options.Username, Password: options.Password, Token: options.Authorization,
		})
	}
	if err != nil {
		s.Shutdown()
		return nil, err
	}
	options.Port = listening.Port
	r := &running{s, home, options, problems, time.Now()}
	r.keepReserve()
	return r, nil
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
