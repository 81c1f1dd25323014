package cache_test

import (
	"bytes"
	"context"
	"fmt"
	"log"
	"time"

	"github.com/marrow/marrow/cache"
)

func Example() {
	c, err := cache.New(cache.Options[int, string]{MaxEntries: 10_000, TTL: time.Hour, NotFoundTTL: time.Minute})
	if err != nil {
		log.Fatal(err)
	}
	defer func() { _ = c.Close() }()

	rows := map[int]string{1: "Ada"}
	query := func(_ context.Context, id int) (string, error) {
		fmt.Println("query", id)
		if name, ok := rows[id]; ok {
			return name, nil
		}
		return "", cache.ErrNotFound
	}
	for _, id := range []int{1, 1, 2, 2} {
		name, err := c.Load(context.Background(), id, query)
		fmt.Printf("%q %v\n", name, err)
	}

	rows[2] = "Grace"
	c.Delete(2)
	fmt.Println(c.Load(context.Background(), 2, query))
	// Output:
	// query 1
	// "Ada" <nil>
	// "Ada" <nil>
	// query 2
	// "" cache: not found
	// "" cache: not found
	// query 2
	// Grace <nil>
}

func ExampleOverhead() {
	overhead := cache.Overhead[string, []byte]()
	c, err := cache.New(cache.Options[string, []byte]{
		MaxCost: 1 << 20,
		Cost:    func(key string, value []byte) int64 { return int64(len(key)+cap(value)) + overhead },
	})
	if err != nil {
		log.Fatal(err)
	}
	defer func() { _ = c.Close() }()

	fmt.Println(c.Set("small", make([]byte, 1000)))
	fmt.Println(c.Set("large", make([]byte, 1<<20)))
	// Output:
	// <nil>
	// cache: the entry costs more than the cache can hold
}

func ExampleCache_Save() {
	old, _ := cache.New(cache.Options[string, int]{MaxEntries: 100})
	_ = old.Set("answer", 42)
	var file bytes.Buffer
	fmt.Println(old.Save(&file, 10), old.Close())

	c, _ := cache.New(cache.Options[string, int]{MaxEntries: 100})
	defer func() { _ = c.Close() }()
	fmt.Println(c.Restore(&file))
	fmt.Println(c.Get("answer"))
	// Output:
	// <nil> <nil>
	// 1 <nil>
	// 42 true
}
