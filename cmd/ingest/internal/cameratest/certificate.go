package cameratest

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/sha256"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"fmt"
	"net"
	"testing"
	"time"
)

// Certificate is made for one test.
type Certificate struct {
	tls.Certificate
	PEM         []byte
	Fingerprint string
}

// NewCertificate makes a certificate that can sign others, for the given IP addresses.
// Without an issuer it signs itself, as most cameras' do.
func NewCertificate(tb testing.TB, issuer *Certificate, addresses ...net.IP) *Certificate {
	tb.Helper()
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		tb.Fatal(err)
	}
	own := &x509.Certificate{
		Subject: pkix.Name{CommonName: rand.Text()}, IPAddresses: addresses, IsCA: true, BasicConstraintsValid: true,
		NotBefore: time.Now().Add(-time.Hour), NotAfter: time.Now().Add(time.Hour),
	}
	if issuer == nil {
		issuer = &Certificate{Certificate: tls.Certificate{Leaf: own, PrivateKey: key}}
	}
	der, err := x509.CreateCertificate(rand.Reader, own, issuer.Leaf, key.Public(), issuer.PrivateKey)
	if err == nil {
		own, err = x509.ParseCertificate(der)
	}
	if err != nil {
		tb.Fatal(err)
	}
	return &Certificate{
		Certificate: tls.Certificate{Certificate: [][]byte{der}, Leaf: own, PrivateKey: key},
		PEM:         pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: der}), Fingerprint: fmt.Sprintf("%x", sha256.Sum256(der)),
	}
}

// Server returns the settings of a server that presents the certificate.
func (c *Certificate) Server() *tls.Config {
	return &tls.Config{Certificates: []tls.Certificate{c.Certificate}}
}
