package store_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/marrow/marrow/store"
)

func ExampleDB_BLPop() {
	db, _ := store.Open(store.Options{})
	defer func() { _ = db.Close() }()

	go func() { _, _ = db.RPush("jobs", "resize photo") }()
	fmt.Println(db.BLPop(context.Background(), time.Minute, "urgent", "jobs"))
	// Output: jobs resize photo <nil>
}

func ExampleDB_Watch() {
	db, _ := store.Open(store.Options{})
	defer func() { _ = db.Close() }()
	_ = db.Set("title", "draft", 0)

	shout := func() error {
		watch, err := db.Watch("title")
		if err != nil {
			return err
		}
		defer watch.Close()
		title, err := db.Get("title")
		if err != nil {
			return err
		}
		title = strings.ToUpper(title) // slow work goes here, with no lock held
		return watch.Atomic(nil, func(tx *store.Tx) error { return tx.Set("title", title, 0) })
	}
	for errors.Is(shout(), store.ErrWatchFailed) {
		fmt.Println("someone else wrote first")
	}
	fmt.Println(db.Get("title"))
	// Output: DRAFT <nil>
}

func ExampleDB_PSubscribe() {
	db, _ := store.Open(store.Options{KeyspaceEvents: store.KeyspaceChannel | store.HashEvents})
	defer func() { _ = db.Close() }()

	sub, _ := db.PSubscribe("chat.*", "__keyspace@0__:user:*")
	defer sub.Close()
	_, _ = db.Publish("chat.go", "hello")
	_, _ = db.HSet("user:1", "name", "Ada")
	for range 2 {
		m, _ := sub.Receive(context.Background())
		fmt.Println(m.Channel, m.Payload)
	}
	// Output:
	// chat.go hello
	// __keyspace@0__:user:1 hset
}
