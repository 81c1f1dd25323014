package httplimit_test

import (
	"context"
	"net/http"
	"net/http/httptest"
	"strconv"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/marrow/marrow/limit"
	"github.com/marrow/marrow/limit/httplimit"
)

func wrap(t *testing.T, rule limit.Options, o httplimit.Options) (http.Handler, *limit.Limiter) {
	l, err := limit.New(rule)
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, l.Close()) })
	return httplimit.Middleware(l, o)(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {})), l
}

// get returns the status and any Retry-After.
func get(ctx context.Context, h http.Handler, path string) string {
	w := httptest.NewRecorder()
	h.ServeHTTP(w, httptest.NewRequestWithContext(ctx, http.MethodGet, path, nil))
	if after := w.Header().Get("Retry-After"); after != "" {
		return strconv.Itoa(w.Code) + " after " + after
	}
	return strconv.Itoa(w.Code)
}

func byPath(r *http.Request) string { return r.URL.Path }

func TestRetryAfterIsRoundedUp(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		h, _ := wrap(t, limit.Options{Limit: 1, Per: 2 * time.Second}, httplimit.Options{})
		for _, step := range []struct {
			sleep time.Duration
			want  string
		}{{0, "200"}, {0, "429 after 2"}, {time.Second - 1, "429 after 2"}, {1, "429 after 1"}, {time.Second - 1, "429 after 1"}, {1, "200"}} {
			time.Sleep(step.sleep)
			assert.Equal(t, step.want, get(t.Context(), h, "/"))
		}
	})
}

func TestCostAndRefused(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		h, _ := wrap(t, limit.Options{Limit: 3, Per: 3 * time.Second}, httplimit.Options{
			Cost:     func(r *http.Request) int { return len(r.URL.Path) - 1 },
			Refused:  http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusTeapot) }),
			FailOpen: true,
		})
		assert.Equal(t, "418", get(t.Context(), h, "/four"))
		assert.Equal(t, "200", get(t.Context(), h, "/abc"))
		assert.Equal(t, "418 after 2", get(t.Context(), h, "/ab"))
		assert.Equal(t, "200", get(t.Context(), h, "/"))
	})
}

// hung is a back end that never answers.
type hung struct{}

func (hung) Open(limit.Rule) (limit.Meter, error) { return hung{}, nil }
func (hung) Close() error                         { return nil }

func (hung) Take(ctx context.Context, _ string, _ int) (limit.Decision, error) {
	<-ctx.Done()
	return limit.Decision{}, ctx.Err()
}

func TestBackEndFails(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		for failOpen, want := range map[bool]string{false: "503", true: "200"} {
			var told error
			h, _ := wrap(t, limit.Options{Limit: 1, Per: time.Hour, Backend: hung{}},
				httplimit.Options{FailOpen: failOpen, OnError: func(_ *http.Request, err error) { told = err }})
			assert.Equal(t, want, get(t.Context(), h, "/"))
			assert.ErrorIs(t, told, context.DeadlineExceeded)
		}
	})
}

func TestFailOpenIsNotInAClientsHands(t *testing.T) {
	h, l := wrap(t, limit.Options{Limit: 1, Per: time.Hour, Backend: limit.Local{MaxMemory: 1 << 10}}, httplimit.Options{Key: byPath, FailOpen: true})
	ended, cancel := context.WithCancel(t.Context())
	cancel()
	assert.Equal(t, "200", get(ended, h, "/"))
	assert.Contains(t, get(ended, h, "/"), "429")

	for i := range 100 {
		get(t.Context(), h, "/"+strconv.Itoa(i))
	}
	assert.Equal(t, "503", get(t.Context(), h, "/new"))
	require.NoError(t, l.Close())
	assert.Equal(t, "503", get(t.Context(), h, "/"))
}

func TestPeerKey(t *testing.T) {
	for peer, want := range map[string]string{
		"192.0.2.1:1234":             "192.0.2.1",
		"192.0.2.1":                  "192.0.2.1",
		"[::ffff:192.0.2.1]:80":      "192.0.2.1",
		"[2001:db8:1:2:3:4:5:6]:443": "2001:db8:1:2::/64",
		"2001:DB8:1:2::9":            "2001:db8:1:2::/64",
		"[fe80::1%eth0]:1":           "fe80::/64",
		"@":                          "",
		"":                           "",
	} {
		assert.Equal(t, want, httplimit.PeerKey(&http.Request{RemoteAddr: peer}), peer)
	}
}

func TestNeitherHeadersNorPortsGiveANewAllowance(t *testing.T) {
	h, _ := wrap(t, limit.Options{Algorithm: limit.FixedWindow, Limit: 5, Per: time.Hour}, httplimit.Options{})
	server := httptest.NewServer(h)
	defer server.Close()
	var passed atomic.Int64
	var wg sync.WaitGroup
	for i := range 20 {
		r, err := http.NewRequestWithContext(t.Context(), http.MethodGet, server.URL, nil)
		require.NoError(t, err)
		r.Close = true
		for _, header := range []string{"X-Forwarded-For", "X-Real-Ip"} {
			r.Header.Set(header, "192.0.2."+strconv.Itoa(i))
		}
		wg.Go(func() {
			if response, err := server.Client().Do(r); assert.NoError(t, err) {
				if assert.NoError(t, response.Body.Close()); response.StatusCode != http.StatusTooManyRequests {
					passed.Add(1)
				}
			}
		})
	}
	wg.Wait()
	assert.EqualValues(t, 5, passed.Load())
}
