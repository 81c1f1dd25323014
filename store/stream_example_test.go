package store_test

import (
	"context"
	"fmt"
	"time"

	"github.com/marrow/marrow/store"
	"github.com/marrow/marrow/stream"
)

func ExampleDB_XAdd() {
	db, _ := store.Open(store.Options{Now: func() time.Time { return time.UnixMilli(1_700_000_000_000) }})
	defer func() { _ = db.Close() }()

	for _, temp := range []string{"21", "22", "24"} {
		_, _ = db.XAdd(store.XAddArgs{Stream: "room", Values: []string{"temp", temp}, Trim: stream.MaxLen(2)})
	}
	messages, _ := db.XRange("room", store.XID{}, stream.MaxID())
	for _, m := range messages {
		temp, _ := m.Get("temp")
		fmt.Println(m.ID, temp)
	}
	// Output:
	// 1700000000000-1 22
	// 1700000000000-2 24
}

func ExampleDB_XReadGroup() {
	db, _ := store.Open(store.Options{})
	defer func() { _ = db.Close() }()

	_ = db.XGroupCreateMkStream("jobs", "workers", store.XNew())
	go func() { _, _ = db.XAdd(store.XAddArgs{Stream: "jobs", Values: []string{"resize", "cat.png"}}) }()

	got, _ := db.XReadGroup(context.Background(), store.XReadGroupArgs{
		Group: "workers", Consumer: "ann", Streams: []string{"jobs"},
		Block: true, Claim: store.Some(time.Minute), // also take over what others have left unfinished
	})
	for _, job := range got[0].Messages {
		acked, _ := db.XAck("jobs", "workers", job.ID)
		fmt.Println(job.Values, acked)
	}
	// Output: [resize cat.png] 1
}
