package server_test

import (
	"context"
	"fmt"
	"log"
	"net"

	"github.com/redis/go-redis/v9"

	"github.com/marrow/marrow/store"
	"github.com/marrow/marrow/store/server"
)

func ExampleServer_Dial() {
	db, err := store.Open(store.Options{})
	if err != nil {
		log.Fatal(err)
	}
	defer func() { _ = db.Close() }()
	srv := server.New(db, server.Options{})
	defer func() { _ = srv.Close() }()

	client := redis.NewClient(&redis.Options{Addr: "127.0.0.1:0", Dialer: srv.Dial})
	defer func() { _ = client.Close() }()

	client.Set(context.Background(), "greeting", "hello", 0)
	fmt.Println(db.Get("greeting"))
	// Output: hello <nil>
}

func ExampleServer_Serve() {
	db, err := store.Open(store.Options{})
	if err != nil {
		log.Fatal(err)
	}
	ln, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		log.Fatal(err)
	}
	defer func() { _ = db.Close() }()
	srv := server.New(db, server.Options{Password: "secret"})
	ended := make(chan error)
	go func() { ended <- srv.Serve(ln) }()

	client := redis.NewClient(&redis.Options{Addr: ln.Addr().String(), Password: "secret"})
	defer func() { _ = client.Close() }()
	fmt.Println(client.Incr(context.Background(), "visits").Result())

	_ = srv.Close()
	fmt.Println(<-ended)
	// Output:
	// 1 <nil>
	// server: closed
}
