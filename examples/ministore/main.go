// Ministore builds a small Redis of its own from marrow's parts, without package store.
//
// A dict is the keyspace: it resizes a little at a time, and can be scanned while it changes.
// Package object has the values, each of which picks its own encoding. What is left to write is
// the lock, the check of types and the commands.
//
// Output:
//
//	add "7"      to a set: intset
//	add "11"     to a set: intset
//	add "eleven" to a set: listpack
//	add 200 more: hashtable
//	user:1 is called "Ada"
//	adding a member to a hash: the key holds another type
//	keys: [numbers user:1]
//	keys once user:1 has lost its last field: [numbers]
package main

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/marrow/marrow/examples/internal/demo"
)

func main() {
	var s Store
	for _, member := range []string{"7", "11", "eleven"} {
		demo.Check(s.SAdd("numbers", member))
		fmt.Printf("add %-8q to a set: %s\n", member, s.Encoding("numbers"))
	}
	for n := range 200 {
		demo.Check(s.SAdd("numbers", strconv.Itoa(100+n)))
	}
	fmt.Println("add 200 more:", s.Encoding("numbers"))

	demo.Check(s.HSet("user:1", "name", "Ada"))
	fmt.Printf("user:1 is called %q\n", demo.Must(s.HGet("user:1", "name")))
	fmt.Println("adding a member to a hash:", s.SAdd("user:1", "x"))

	fmt.Println("keys:", slices.Sorted(s.Keys()))
	demo.Check(s.HDel("user:1", "name"))
	fmt.Println("keys once user:1 has lost its last field:", slices.Sorted(s.Keys()))
}
