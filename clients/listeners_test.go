package clients

import (
	"crypto/ed25519"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/net/nettest"

	"github.com/marrow/marrow/internal/pipe"
	"github.com/marrow/marrow/store"
	"github.com/marrow/marrow/store/server"
)

func TestDialGivesAProperConn(t *testing.T) {
	nettest.TestConn(t, func() (net.Conn, net.Conn, func(), error) {
		a, b := pipe.New(&net.UnixAddr{Name: "a"}, &net.UnixAddr{Name: "b"})
		return a, b, func() { _, _ = a.Close(), b.Close() }, nil
	})
}

func TestTLS(t *testing.T) {
	public, private, err := ed25519.GenerateKey(nil)
	require.NoError(t, err)
	template := &x509.Certificate{DNSNames: []string{"marrow.test"}, NotAfter: time.Now().Add(time.Hour)}
	der, err := x509.CreateCertificate(rand.Reader, template, template, public, private)
	require.NoError(t, err)
	certificate, err := x509.ParseCertificate(der)
	require.NoError(t, err)
	roots := x509.NewCertPool()
	roots.AddCert(certificate)

	ln := tls.NewListener(loopback(t), &tls.Config{Certificates: []tls.Certificate{{Certificate: [][]byte{der}, PrivateKey: private}}})
	testListener(t, ln, redis.Options{TLSConfig: &tls.Config{RootCAs: roots, ServerName: "marrow.test"}})
}

func TestUnixSocket(t *testing.T) {
	dir, err := os.MkdirTemp("", "marrow") //nolint:usetesting // TempDir can outgrow a socket path
	require.NoError(t, err)
	t.Cleanup(func() { _ = os.RemoveAll(dir) })
	ln, err := net.Listen("unix", filepath.Join(dir, "s"))
	require.NoError(t, err)
	testListener(t, ln, redis.Options{Network: "unix"})
}

func testListener(t *testing.T, ln net.Listener, opts redis.Options) {
	_, srv := start(t, store.Options{}, server.Options{Password: "secret"})
	ctx := t.Context()
	opts.Addr = serve(srv, ln)
	stranger := opts
	assert.ErrorContains(t, goRedis(t, &stranger).Get(ctx, "k").Err(), "NOAUTH")

	opts.Password = "secret"
	client, long := goRedis(t, &opts), strings.Repeat("x", 4<<20)
	value(t, client.Set(ctx, "k", long, 0))
	assert.ErrorIs(t, client.Do(ctx, "BLPOP", "q", "0.01").Err(), redis.Nil)
	assert.Len(t, value(t, client.Get(ctx, "k")), len(long))
	assert.EqualValues(t, 1, client.PoolStats().Misses, "one connection did it all")
}
