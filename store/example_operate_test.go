package store_test

import (
	"context"
	"fmt"
	"strconv"
	"time"

	"github.com/marrow/marrow/store"
)

func ExampleDB_BigKeys() {
	db, _ := store.Open(store.Options{})
	defer func() { _ = db.Close() }()
	_ = db.Set("greeting", "hello", 0)
	for i := range 1000 {
		_, _ = db.SAdd("visitors", "user:"+strconv.Itoa(i))
		_, _ = db.HSet("votes", "option:"+strconv.Itoa(i%20), "1")
	}

	keys, _ := db.BigKeys(context.Background(), store.BigKeysArgs{Count: 2})
	for _, k := range keys {
		fmt.Println(k.Key, k.Type, k.Encoding, k.Len)
	}
	// Output:
	// visitors set hashtable 1000
	// votes hash listpack 20
}

func ExampleDB_HotKeys() {
	db, _ := store.Open(store.Options{})
	defer func() { _ = db.Close() }()
	go func() {
		for i, err := 0, error(nil); err == nil; i++ { // the program's own work, until the store closes
			_, err = db.Incr([]string{"views:home", "views:home", "views:home", "views:about"}[i%4])
		}
	}()

	var keys []store.HotKey
	for len(keys) == 0 || keys[0].Uses < 10 {
		keys, _ = db.HotKeys(context.Background(), 1, 5*time.Millisecond)
	}
	fmt.Println(keys[0].Key)
	// Output: views:home
}

func ExampleDB_Compact() {
	db, _ := store.Open(store.Options{})
	defer func() { _ = db.Close() }()
	for i := range 1000 {
		id, _ := db.XAdd(store.XAddArgs{Stream: "jobs", Values: []string{"task", "resize a picture"}})
		if i%10 != 0 {
			_, _ = db.XDel("jobs", id) // which only marks the entry
		}
	}

	before, _ := db.MemoryUsage("jobs")
	freed, _ := db.Compact(context.Background())
	fmt.Println("freed over half:", freed > before/2)
	// Output: freed over half: true
}
