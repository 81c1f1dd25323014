package httplimit

import (
	"context"
	"errors"
	"net/http"
	"net/netip"
	"strconv"
	"time"

	"github.com/marrow/marrow/limit"
)

// Options configures [Middleware]. The zero value charges each request 1 to its peer's address.
type Options struct {
	// Key says whose allowance a request spends. The default is [PeerKey]. Behind a proxy that is
	// the proxy, so use what it vouches for: a user's ID, or [AddrKey] of the address that it saw.
	Key func(*http.Request) string

	// Cost says how much a request spends. The default is 1, and 0 lets it through for free.
	// A cost that can never pass gets 429 with no Retry-After.
	Cost func(*http.Request) int

	// FailOpen lets requests through, uncounted, while the back end fails. It does not cover
	// [limit.ErrFull], or a flood of keys would turn the limit off, nor a closed limiter.
	FailOpen bool

	// OnError, if set, is told of each error from the limiter.
	OnError func(*http.Request, error)

	// Refused, if set, answers in place of the plain 429. Retry-After is already in the header.
	Refused http.Handler
}

// Middleware returns a function that wraps handlers. All that it wraps share the limiter's counts.
func Middleware(limiter *limit.Limiter, o Options) func(http.Handler) http.Handler {
	if o.Key == nil {
		o.Key = PeerKey
	}
	if o.Cost == nil {
		o.Cost = func(*http.Request) int { return 1 }
	}
	if o.Refused == nil {
		o.Refused = status(http.StatusTooManyRequests)
	}
	return func(next http.Handler) http.Handler { return &handler{o, limiter, next} }
}

type handler struct {
	Options
	limiter *limit.Limiter
	next    http.Handler
}

func (h *handler) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	cost := h.Cost(r)
	if cost == 0 {
		h.next.ServeHTTP(w, r)
		return
	}
	// A client can end its request's context, and must not get past FailOpen that way.
	d, err := h.limiter.AllowN(context.WithoutCancel(r.Context()), h.Key(r), cost)
	if err != nil && h.OnError != nil {
		h.OnError(r, err)
	}
	switch {
	case d.Allowed:
		h.next.ServeHTTP(w, r)
	case err == nil:
		w.Header().Set("Retry-After", strconv.FormatInt(int64((d.RetryAfter-1)/time.Second+1), 10))
		h.Refused.ServeHTTP(w, r)
	case errors.Is(err, limit.ErrCost):
		h.Refused.ServeHTTP(w, r)
	case h.FailOpen && !errors.Is(err, limit.ErrFull) && !errors.Is(err, limit.ErrClosed):
		h.next.ServeHTTP(w, r)
	default:
		status(http.StatusServiceUnavailable).ServeHTTP(w, r)
	}
}

// A status answers with its code and the usual text.
type status int

func (s status) ServeHTTP(w http.ResponseWriter, _ *http.Request) {
	http.Error(w, http.StatusText(int(s)), int(s))
}

// PeerKey returns the [AddrKey] of the other end of the connection. It reads no header, so a client
// cannot choose it. Peers that have no IP address, as on a Unix socket, share one key.
func PeerKey(r *http.Request) string {
	if peer, err := netip.ParseAddrPort(r.RemoteAddr); err == nil {
		return AddrKey(peer.Addr())
	}
	addr, _ := netip.ParseAddr(r.RemoteAddr) // some middleware leaves no port
	return AddrKey(addr)
}

// AddrKey returns an IPv4 address as it is, and an IPv6 address as its /64, since one subscriber
// has at least that. The zero Addr gives the empty key.
func AddrKey(addr netip.Addr) string {
	switch addr = addr.Unmap(); {
	case addr.Is4():
		return addr.String()
	case addr.Is6():
		return netip.PrefixFrom(addr, 64).Masked().String()
	}
	return ""
}
