// Tokens keeps users signed in while they are active, but not for ever.
//
// A session is a hash with two deadlines. The key's TTL restarts at each request, and ends an idle
// session. The field's TTL never restarts, and ends even a busy one. The key is a digest of the
// token, so a copy of the store signs nobody in.
//
// Output:
//
//	after 20 minutes: ada
//	after 20 more: ada
//	after 31 idle minutes: not signed in
//	a session that is never idle lasts 12h0m0s
//	after signing out: not signed in
//	with a made-up token: not signed in
package main

import (
	"errors"
	"fmt"
	"time"

	"github.com/marrow/marrow/examples/internal/demo"
	"github.com/marrow/marrow/store"
)

func main() {
	var clock demo.Clock
	db := demo.Must(store.Open(store.Options{Now: clock.Now}))
	defer demo.Close(db)
	sessions := Sessions{DB: db, Idle: 30 * time.Minute, MaxAge: 12 * time.Hour}

	after := func(wait time.Duration, token string) string {
		clock.Advance(wait)
		user, err := sessions.User(token)
		if errors.Is(err, ErrSignedOut) {
			return err.Error()
		}
		return demo.Must(user, err)
	}

	token := demo.Must(sessions.SignIn("ada"))
	fmt.Println("after 20 minutes:", after(20*time.Minute, token))
	fmt.Println("after 20 more:", after(20*time.Minute, token))
	fmt.Println("after 31 idle minutes:", after(31*time.Minute, token))

	token = demo.Must(sessions.SignIn("ada"))
	start := clock.Now()
	for range 1000 {
		if after(7*time.Minute, token) != "ada" {
			break
		}
	}
	fmt.Println("a session that is never idle lasts", clock.Now().Sub(start).Round(10*time.Minute))

	token = demo.Must(sessions.SignIn("ada"))
	demo.Check(sessions.SignOut(token))
	fmt.Println("after signing out:", after(0, token))
	fmt.Println("with a made-up token:", after(0, "ada"))
}
