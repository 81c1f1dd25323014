package persist_test

import (
	"bytes"
	"context"
	"fmt"
	"log"
	"os"
	"strconv"
	"time"

	"github.com/marrow/marrow/rdb"
	"github.com/marrow/marrow/store"
	"github.com/marrow/marrow/store/persist"
)

func Example() {
	dir, _ := os.MkdirTemp("", "scores")
	defer os.RemoveAll(dir) //nolint:errcheck

	for range 2 {
		db, err := persist.Open(dir, persist.Options{})
		if err != nil {
			log.Panic(err)
		}
		score, _ := db.ZIncrBy("board", 10, "ada") // on disk before it returns
		fmt.Println(score)
		if err := db.Close(); err != nil {
			log.Panic(err)
		}
	}
	// Output:
	// 10
	// 20
}

// A batch waits for the disk once, instead of once for each write.
func Example_bulkLoad() {
	dir, _ := os.MkdirTemp("", "users")
	defer os.RemoveAll(dir) //nolint:errcheck
	db, err := persist.Open(dir, persist.Options{})
	if err != nil {
		log.Panic(err)
	}
	defer db.Close() //nolint:errcheck

	err = db.Batch(func(b *store.DB) error {
		for id := range 1000 {
			if err := b.Set("user:"+strconv.Itoa(id), "active", 0); err != nil {
				return err
			}
		}
		return nil
	})
	fmt.Println(db.Stats().Keys, err)
	// Output: 1000 <nil>
}

// Without a log, writes never wait for the disk, and a crash loses those since the last save.
func Example_snapshotOnly() {
	dir, _ := os.MkdirTemp("", "sessions")
	defer os.RemoveAll(dir) //nolint:errcheck
	opts := persist.Options{SnapshotOnly: true, SaveRules: []persist.SaveRule{{After: time.Minute, Changes: 1}}}

	db, err := persist.Open(dir, opts)
	if err != nil {
		log.Panic(err)
	}
	_ = db.Set("session:1", "ada", time.Hour)
	fmt.Println(db.Close()) // which saves

	if db, err = persist.Open(dir, opts); err != nil {
		log.Panic(err)
	}
	defer db.Close() //nolint:errcheck
	fmt.Println(db.Recovered().Source, db.Recovered().Keys)
	// Output:
	// <nil>
	// dump.rdb 1
}

func ExampleWriteSnapshot() {
	db, _ := store.Open(store.Options{})
	defer db.Close() //nolint:errcheck
	_, _ = db.SAdd("tags", "go", "redis")

	var file bytes.Buffer // for Redis 7.2 or Valkey
	if err := persist.WriteSnapshot(context.Background(), &file, db, rdb.WriteOptions{Version: rdb.Redis72}); err != nil {
		log.Panic(err)
	}
	for entry, err := range rdb.NewReader(&file, rdb.ReadOptions{}).All() {
		fmt.Println(entry.Key, entry.Value.Len(), err)
	}
	// Output: tags 2 <nil>
}
