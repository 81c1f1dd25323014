// Goredis tests code that is written for go-redis, with no Redis to install and no port to open.
//
// The code in links.go knows only go-redis. Server.Dial connects its client to a store in the same
// process. See links_test.go, where each test has a store of its own, and a quarter of an hour
// passes at once under testing/synctest.
//
// Output:
//
//	first click: ada@example.com
//	second click: the link has expired or been used
package main

import (
	"context"
	"fmt"

	"github.com/redis/go-redis/v9"

	"github.com/marrow/marrow/examples/internal/demo"
	"github.com/marrow/marrow/store"
	"github.com/marrow/marrow/store/server"
)

func main() {
	db := demo.Must(store.Open(store.Options{}))
	defer demo.Close(db)
	srv := server.New(db, server.Options{})
	defer demo.Close(srv)
	client := redis.NewClient(&redis.Options{Addr: "127.0.0.1:0", Dialer: srv.Dial})
	defer demo.Close(client)

	ctx, links := context.Background(), Links{client}
	token := demo.Must(links.Issue(ctx, "ada@example.com"))
	fmt.Println("first click:", demo.Must(links.Redeem(ctx, token)))
	_, err := links.Redeem(ctx, token)
	fmt.Println("second click:", err)
}
