package clients

import (
	"context"
	"crypto/tls"
	"net"
	"strconv"
	"testing"
	"testing/synctest"
	"time"

	"github.com/redis/rueidis"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/marrow/marrow/store"
	"github.com/marrow/marrow/store/server"
)

func newRueidis(t *testing.T, opts rueidis.ClientOption) rueidis.Client {
	client, err := rueidis.NewClient(opts)
	require.NoError(t, err)
	t.Cleanup(client.Close)
	return client
}

func TestRueidisConnectsWithDefaults(t *testing.T) {
	_, srv := startPlain(t)
	client := newRueidis(t, rueidis.ClientOption{InitAddress: []string{serve(srv, loopback(t))}})
	replies := client.DoMulti(t.Context(), client.B().Set().Key("k").Value("v").Build(), client.B().Get().Key("k").Build())
	got, err := replies[1].ToString()
	require.NoError(t, err)
	assert.Equal(t, "v", got)
}

func TestRueidisCacheIsInvalidated(t *testing.T) {
	changes := map[string]func(*testing.T, *store.DB, rueidis.Client){
		"client's write": func(t *testing.T, _ *store.DB, c rueidis.Client) {
			require.NoError(t, c.Do(t.Context(), c.B().Set().Key("k").Value("new").Build()).Error())
		},
		"Go's write": func(t *testing.T, db *store.DB, _ rueidis.Client) { require.NoError(t, db.Set("k", "new", 0)) },
		"expiry":     func(*testing.T, *store.DB, rueidis.Client) { time.Sleep(61 * time.Second) },
		"eviction": func(t *testing.T, db *store.DB, _ rueidis.Client) {
			for i := range 100 {
				require.NoError(t, db.Set(strconv.Itoa(i), "v", 0))
			}
		},
	}
	for _, mode := range []string{"OPTIN", "OPTOUT", "BCAST"} {
		for name, change := range changes {
			t.Run(mode+"/"+name, func(t *testing.T) {
				synctest.Test(t, func(t *testing.T) { testInvalidation(t, mode, change) })
			})
		}
	}
}

func testInvalidation(t *testing.T, mode string, change func(*testing.T, *store.DB, rueidis.Client)) {
	t.Cleanup(func() { time.Sleep(time.Minute) }) // for rueidis's own timers
	db, srv := start(t, store.Options{MaxKeys: 10, Policy: store.AllKeysLRU}, server.Options{})
	require.NoError(t, db.Set("k", "old", time.Minute))
	invalidated := make(chan string, 1000)
	client := newRueidis(t, rueidis.ClientOption{
		InitAddress: []string{"memory:0"},
		DialCtxFn: func(ctx context.Context, addr string, _ *net.Dialer, _ *tls.Config) (net.Conn, error) {
			return srv.Dial(ctx, "", addr)
		},
		ClientTrackingOptions: []string{mode},
		OnInvalidations: func(keys []rueidis.RedisMessage) {
			for _, key := range keys {
				if name, _ := key.ToString(); name == "k" {
					invalidated <- name
				}
			}
		},
	})
	get := func() rueidis.RedisResult {
		return client.DoCache(t.Context(), client.B().Get().Key("k").Cache(), time.Hour)
	}
	require.NoError(t, get().Error())
	require.True(t, get().IsCacheHit())
	require.Empty(t, invalidated)

	change(t, db, client)
	synctest.Wait()
	assert.NotEmpty(t, invalidated)
	got, _ := get().ToString()
	assert.NotEqual(t, "old", got)
}
