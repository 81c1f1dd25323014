package testenv

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"math/big"
	"net"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"
	"github.com/stretchr/testify/require"
)

// Secure is a server that speaks only TLS, and only to one ACL user, who may do everything.
type Secure struct {
	*Node
	User, Password string
	CertFile       string // self-signed, for 127.0.0.1
	TLS            *tls.Config
}

// Secure starts a [Secure] server.
func (e Engine) Secure(tb testing.TB, options ...string) *Secure {
	tb.Helper()
	dir := tb.TempDir()
	s := &Secure{User: "app", Password: rand.Text(), CertFile: filepath.Join(dir, "cert.pem")}
	keyFile := filepath.Join(dir, "key.pem")
	s.TLS = selfSign(tb, s.CertFile, keyFile)
	s.Node = e.launch(tb, *s.options("").Simple(), func(n *Node) []string {
		return append(n.serverArgs("--port", "0", "--tls-port", n.Port, "--tls-auth-clients", "no",
			"--tls-cert-file", s.CertFile, "--tls-key-file", keyFile, "--tls-ca-cert-file", s.CertFile,
			"--user", "default", "off", "--user", s.User, "on", ">"+s.Password, "~*", "&*", "+@all"), options...)
	})
	return s
}

// Options returns what a client needs to connect.
func (s *Secure) Options() *redis.UniversalOptions { return s.options(s.Addr) }

func (s *Secure) options(addr string) *redis.UniversalOptions {
	return &redis.UniversalOptions{Addrs: []string{addr}, Username: s.User, Password: s.Password, TLSConfig: s.TLS}
}

// selfSign writes a certificate and its key, and returns a client's configuration that trusts it.
func selfSign(tb testing.TB, certFile, keyFile string) *tls.Config {
	tb.Helper()
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	require.NoError(tb, err)
	template := &x509.Certificate{
		SerialNumber: big.NewInt(1), Subject: pkix.Name{CommonName: "test"},
		NotBefore: time.Now().Add(-time.Hour), NotAfter: time.Now().Add(24 * time.Hour),
		IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)}, IsCA: true, BasicConstraintsValid: true,
	}
	cert, err := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	require.NoError(tb, err)
	secret, err := x509.MarshalPKCS8PrivateKey(key)
	require.NoError(tb, err)
	certPEM := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: cert})
	require.NoError(tb, os.WriteFile(certFile, certPEM, 0o600))
	require.NoError(tb, os.WriteFile(keyFile, pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: secret}), 0o600))
	roots := x509.NewCertPool()
	roots.AppendCertsFromPEM(certPEM)
	return &tls.Config{RootCAs: roots, MinVersion: tls.VersionTLS12}
}
