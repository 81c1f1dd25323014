package main

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"net/http"
	"strings"
	"sync"

	"github.com/marrow/marrow/limit"
	"github.com/marrow/marrow/limit/httplimit"
)

// NewAPI returns the API behind its limits. Behind a proxy, every request has the proxy's
// address, so give the outer limit a Key too.
func NewAPI(accounts *Accounts, perAddress, perAccount *limit.Limiter) http.Handler {
	costing := func(n int, h http.HandlerFunc) http.Handler {
		return httplimit.Middleware(perAccount, httplimit.Options{
			Key:  accountOf,
			Cost: func(*http.Request) int { return n },
		})(h)
	}
	mux := http.NewServeMux()
	mux.Handle("GET /search", costing(1, answer))
	mux.Handle("GET /export", costing(5, answer))
	return httplimit.Middleware(perAddress, httplimit.Options{})(accounts.authenticate(mux))
}

// answer stands for the real work.
func answer(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusOK) }

// Accounts knows whose each API key is. It keeps only the keys' digests.
type Accounts struct{ byDigest sync.Map }

// NewKey issues a key. All of an account's keys share its allowance.
func (a *Accounts) NewKey(account string) string {
	key := rand.Text()
	a.byDigest.Store(sha256.Sum256([]byte(key)), account)
	return key
}

type accountKey struct{}

func (a *Accounts) authenticate(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		key := strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer ")
		account, ok := a.byDigest.Load(sha256.Sum256([]byte(key)))
		if !ok {
			w.Header().Set("WWW-Authenticate", "Bearer")
			http.Error(w, "unknown API key", http.StatusUnauthorized)
			return
		}
		next.ServeHTTP(w, r.WithContext(context.WithValue(r.Context(), accountKey{}, account)))
	})
}

func accountOf(r *http.Request) string { return r.Context().Value(accountKey{}).(string) }
