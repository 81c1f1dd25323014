package script_test

import (
	"context"
	"fmt"
	"log"

	"github.com/marrow/marrow/store"
	"github.com/marrow/marrow/store/command"
	"github.com/marrow/marrow/store/script"
)

func Example() {
	db, err := store.Open(store.Options{})
	if err != nil {
		log.Fatal(err)
	}
	defer func() { _ = db.Close() }()
	conn := command.New(db, script.Commands(script.Options{})).Conn()
	defer conn.Close()

	const sell = `
		local stock = tonumber(redis.call("GET", KEYS[1]) or 0)
		if stock < tonumber(ARGV[1]) then return redis.error_reply("SOLDOUT only " .. stock .. " left") end
		return redis.call("DECRBY", KEYS[1], ARGV[1])`
	fmt.Println(db.Set("stock", "5", 0))
	for range 2 {
		reply, _ := conn.Do(context.Background(), "EVAL", sell, "1", "stock", "3")
		fmt.Println(reply)
	}
	// Output:
	// <nil>
	// 2
	// (error) SOLDOUT only 2 left
}

func ExampleOptions() {
	db, err := store.Open(store.Options{})
	if err != nil {
		log.Fatal(err)
	}
	defer func() { _ = db.Close() }()
	conn := command.New(db, script.Commands(script.Options{MaxMemory: 1 << 20})).Conn()
	defer conn.Close()

	_, err = conn.Do(context.Background(), "EVAL", `redis.call("SET", "k", "v") local s = "x" while true do s = s .. s end`, "0")
	fmt.Printf("%.100s\n", err)
	fmt.Println(db.Get("k"))
	// Output:
	// ERR script ran out of memory (the limit is 1048576 bytes); the writes that the script had made stay.
	// v <nil>
}
