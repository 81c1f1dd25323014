// Bigkey caches a value of megabytes without making a key of megabytes.
//
// One huge key makes its shard wait while it is copied, and pushes out many others at a stroke.
// Here the value is cut into parts, and each is compressed. A small key that names the parts is
// written last, so a reader gets the old value or the new one, and never a mixture.
//
// Output:
//
//	1777 KiB went into 7 parts
//	each is under 64 KiB: true
//	together they take under a quarter of the room: true
//	it reads back the same: true
//	so does its replacement: true
//	old parts left after two minutes: 0
//	with one part evicted: store: not found
package main

import (
	"bytes"
	"fmt"
	"time"

	"github.com/marrow/marrow/examples/internal/demo"
	"github.com/marrow/marrow/store"
)

func main() {
	var clock demo.Clock
	db := demo.Must(store.Open(store.Options{MaxMemory: 64 << 20, Policy: store.Adaptive, Now: clock.Now}))
	defer demo.Close(db)
	blobs := Blobs{db}

	old, current := report("shipped"), report("delivered")
	demo.Check(blobs.Put("orders.csv", old, time.Hour))
	parts := demo.Must(db.Keys("part:*"))
	var total, largest int64
	for _, key := range parts {
		size := demo.Must(db.MemoryUsage(key))
		total, largest = total+size, max(largest, size)
	}
	fmt.Printf("%d KiB went into %d parts\n", len(old)>>10, len(parts))
	fmt.Println("each is under 64 KiB:", largest < 64<<10)
	fmt.Println("together they take under a quarter of the room:", total < int64(len(old))/4)
	fmt.Println("it reads back the same:", bytes.Equal(demo.Must(blobs.Get("orders.csv")), old))

	demo.Check(blobs.Put("orders.csv", current, time.Hour))
	clock.Advance(2 * time.Minute)
	fmt.Println("so does its replacement:", bytes.Equal(demo.Must(blobs.Get("orders.csv")), current))
	fmt.Println("old parts left after two minutes:", demo.Must(db.Exists(parts...)))

	demo.Must(db.Del(demo.Must(db.Keys("part:*"))[0]))
	_, err := blobs.Get("orders.csv")
	fmt.Println("with one part evicted:", err)
}

func report(status string) []byte {
	var csv []byte
	for order := range 40_000 {
		csv = fmt.Appendf(csv, "%d,customer-%d@example.com,%s,London\n", order, order%500, status)
	}
	return csv
}
