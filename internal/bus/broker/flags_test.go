package broker_test

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/nats-io/jwt/v2"
	"github.com/nats-io/nkeys"

	"github.com/kinesix/kinesix/feed"
	"github.com/kinesix/kinesix/internal/bus/broker"
	"github.com/kinesix/kinesix/internal/testkit/feedtest"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func file(t *testing.T, data []byte) string {
	path := filepath.Join(t.TempDir(), "file")
	if err := os.WriteFile(path, data, 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

// selfSigned returns a certificate that serves as authority, server and client.
func selfSigned(t *testing.T) (cert, key string) {
	private := must(ecdsa.GenerateKey(elliptic.P256(), rand.Reader))
	template := &x509.Certificate{
		NotAfter: time.Now().Add(time.Hour), IsCA: true, BasicConstraintsValid: true, IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)},
	}
	der := must(x509.CreateCertificate(rand.Reader, template, template, private.Public(), private))
	return file(t, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: der})),
		file(t, pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: must(x509.MarshalPKCS8PrivateKey(private))}))
}

// operatorMode returns a server's settings, and a credentials file for it.
func operatorMode(t *testing.T) (settings, creds string) {
	operator, system, account, user := must(nkeys.CreateOperator()), must(nkeys.CreateAccount()), must(nkeys.CreateAccount()), must(nkeys.CreateUser())
	id := func(key nkeys.KeyPair) string { return must(key.PublicKey()) }
	claims := jwt.NewAccountClaims(id(account))
	claims.Limits.DiskStorage, claims.Limits.MemoryStorage = 50<<20, jwt.NoLimit
	settings = fmt.Sprintf("operator: %q\nsystem_account: %s\nresolver: MEMORY\nresolver_preload: {%[2]s: %q, %s: %q}",
		must(jwt.NewOperatorClaims(id(operator)).Encode(operator)),
		id(system), must(jwt.NewAccountClaims(id(system)).Encode(operator)), id(account), must(claims.Encode(operator)))
	return settings, file(t, must(jwt.FormatUserConfig(must(jwt.NewUserClaims(id(user)).Encode(account)), must(user.Seed()))))
}

func TestEachWayToLogIn(t *testing.T) {
	user := must(nkeys.CreateUser())
	cert, key := selfSigned(t)
	operator, creds := operatorMode(t)
	for name, way := range map[string]struct {
		settings string
		flags    broker.Flags
		environ  map[string]string
	}{
		"token":         {`authorization {token: "s3:cr/et"}`, broker.Flags{Token: "s3:cr/et"}, map[string]string{"NATS_TOKEN": "s3:cr/et"}},
		"token as user": {`authorization {token: "s3cret"}`, broker.Flags{User: "s3cret"}, map[string]string{"NATS_USER": "s3cret"}},
		"password": {`authorization {user: ann, password: "p@ss,w/rd"}`, broker.Flags{User: "ann", Password: "p@ss,w/rd"},
			map[string]string{"NATS_USER": "ann", "NATS_PASSWORD": "p@ss,w/rd"}},
		"nkey": {fmt.Sprintf(`authorization {users: [{nkey: %s}]}`, must(user.PublicKey())), broker.Flags{NKey: file(t, must(user.Seed()))},
			map[string]string{"NATS_NKEY": file(t, must(user.Seed()))}},
		"creds": {operator, broker.Flags{Creds: creds}, map[string]string{"NATS_CREDS": creds}},
		"certificates": {fmt.Sprintf(`tls {cert_file: %q, key_file: %q, ca_file: %[1]q, verify: true}`, cert, key),
			broker.Flags{CA: cert, Cert: cert, Key: key}, map[string]string{"NATS_CA": cert, "NATS_CERT": cert, "NATS_KEY": key}},
	} {
		t.Run(name, func(t *testing.T) {
			url := feedtest.StartServer(t, way.settings).URL
			if _, err := (broker.Flags{URL: url}).Connect(t.Context()); err == nil || !strings.Contains(err.Error(), " --") {
				t.Fatalf("without logging in, want an error that names a flag; got %v", err)
			}
			way.flags.URL = url
			nc := must(way.flags.Connect(t.Context()))
			defer nc.Close()
			feedtest.Publish(t, nc, feedtest.Clip{Source: "a", Run: "r", Frames: 2, Samples: 1}.Messages()...)

			t.Setenv("NATS_URL", url)
			for name, value := range way.environ {
				t.Setenv(name, value)
			}
			feedtest.CheckWhole(t, feedtest.Stored(t, feedtest.Connect(t, ""), feed.Subscription{Durable: "d"}), 1)
		})
	}
}

func TestErrorsKeepPasswordsOut(t *testing.T) {
	host := feedtest.StartServer(t, `authorization {token: "right"}`).Host
	for _, url := range []string{
		"nats://ann:s3cret@" + host, "s3cret@" + host, "nats://ann:s3cret%zz@" + host, "nats://ann:s3cret/x@" + host,
		"nats://ann:s3cret,x@" + host, "nats://ann:s3cret@" + feedtest.FreeHost(t),
	} {
		if _, err := feed.Connect(t.Context(), url); err == nil || strings.Contains(err.Error(), "s3cret") {
			t.Errorf("%s: %v", url, err)
		}
	}
}
