// Quickstart uses a bounded store as a cache, a counter, a hash and a leaderboard.
//
// Output:
//
//	greeting: hello
//	farewell: not found
//	visits: 2
//	user:1: Ada in a listpack
//	1. ada 97.5
//	2. grace 95
package main

import (
	"errors"
	"fmt"
	"log"
	"time"

	"github.com/marrow/marrow/store"
)

func main() {
	db, err := store.Open(store.Options{MaxMemory: 64 << 20, Policy: store.Adaptive})
	check(err)
	defer func() { check(db.Close()) }()

	// A string that expires.
	check(db.Set("greeting", "hello", time.Minute))
	fmt.Println("greeting:", must(db.Get("greeting")))
	if _, err := db.Get("farewell"); errors.Is(err, store.ErrNotFound) {
		fmt.Println("farewell: not found")
	}

	// A counter, which any number of goroutines may share.
	must(db.Incr("visits"))
	fmt.Println("visits:", must(db.Incr("visits")))

	// A hash. While it is small it is one run of bytes, as in Redis.
	must(db.HSet("user:1", "name", "Ada", "city", "London"))
	fmt.Println("user:1:", must(db.HGet("user:1", "name")), "in a", must(db.ObjectEncoding("user:1")))

	// A leaderboard.
	must(db.ZAdd("board", store.Z{Score: 90, Member: "ada"}, store.Z{Score: 95, Member: "grace"}))
	must(db.ZIncrBy("board", 7.5, "ada"))
	for i, z := range must(db.ZRevRangeWithScores("board", 0, 9)) {
		fmt.Printf("%d. %s %g\n", i+1, z.Member, z.Score)
	}
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func must[T any](v T, err error) T {
	check(err)
	return v
}
