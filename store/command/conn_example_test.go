package command_test

import (
	"context"
	"fmt"

	"github.com/marrow/marrow/store"
	"github.com/marrow/marrow/store/command"
)

func ExampleConn_Do() {
	db, _ := store.Open(store.Options{})
	defer func() { _ = db.Close() }()
	conn := command.New(db).Conn()
	defer conn.Close()

	for _, args := range [][]string{{"MULTI"}, {"INCR", "visits"}, {"RPUSH", "log", "home"}, {"EXEC"}} {
		reply, _ := conn.Do(context.Background(), args...)
		fmt.Println(reply)
	}
	// Output:
	// OK
	// QUEUED
	// QUEUED
	// [1 1]
}

func ExampleConn_Receive() {
	ctx := context.Background()
	db, _ := store.Open(store.Options{})
	defer func() { _ = db.Close() }()
	conn := command.New(db).Conn()
	defer conn.Close()

	_, _ = conn.Do(ctx, "HELLO", "3")
	_, _ = conn.Do(ctx, "CLIENT", "TRACKING", "ON")
	_, _ = conn.Do(ctx, "GET", "price")
	_ = db.Set("price", "12", 0)

	fmt.Println(conn.Receive(ctx))
	// Output: ["invalidate" ["price"]] <nil>
}
