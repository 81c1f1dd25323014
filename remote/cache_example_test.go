package remote_test

import (
	"context"
	"fmt"
	"log"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/marrow/marrow/cache"
	"github.com/marrow/marrow/remote"
	"github.com/marrow/marrow/store"
	"github.com/marrow/marrow/store/server"
)

// cacheRedis stands in for redis.NewUniversalClient, with a server inside this process.
func cacheRedis() (client redis.UniversalClient, stop func()) {
	db, err := store.Open(store.Options{})
	if err != nil {
		log.Fatal(err)
	}
	srv := server.New(db, server.Options{})
	client = redis.NewClient(&redis.Options{Addr: "127.0.0.1:0", Dialer: srv.Dial})
	return client, func() { _, _, _ = client.Close(), srv.Close(), db.Close() }
}

func ExampleCache() {
	client, stop := cacheRedis()
	defer stop()
	ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
	defer cancel()

	type User struct{ Name string }
	table := map[string]User{"7": {"Ada"}}
	query := func(_ context.Context, id string) (User, error) {
		fmt.Println("query", id)
		return table[id], nil
	}
	start := func() *remote.Cache[User] { // as each process of a service does
		users, err := remote.NewCache(client, remote.CacheOptions[User]{
			Name: "users", TTL: time.Hour, Timeout: 10 * time.Second,
			Local: cache.Options[string, User]{MaxEntries: 10_000, Jitter: 0.1},
		})
		if err == nil {
			err = users.Ready(ctx)
		}
		if err != nil {
			log.Fatal(err)
		}
		return users
	}
	one, two := start(), start()
	defer func() { _, _ = one.Close(), two.Close() }()

	fmt.Println(one.Load(ctx, "7", query)) // from the source
	fmt.Println(two.Load(ctx, "7", query)) // from Redis
	fmt.Println(two.Load(ctx, "7", query)) // from memory

	table["7"] = User{"Grace"}
	if err := two.Delete(ctx, "7"); err != nil {
		log.Print(err) // it is retried
	}
	fmt.Println(two.Load(ctx, "7", query))
	// Output:
	// query 7
	// {Ada} <nil>
	// {Ada} <nil>
	// {Ada} <nil>
	// query 7
	// {Grace} <nil>
}

func ExampleCache_LoadMany() {
	client, stop := cacheRedis()
	defer stop()
	ctx := context.Background()
	prices, err := remote.NewCache(client, remote.CacheOptions[int]{
		Name: "prices", Codec: remote.JSON[int]{}, Timeout: 10 * time.Second, Local: cache.Options[string, int]{MaxEntries: 100},
	})
	if err != nil {
		log.Print(err)
		return
	}
	defer func() { _ = prices.Close() }()

	if err := prices.Set(ctx, "tea", 3); err != nil {
		log.Print(err)
	}
	fmt.Println(prices.LoadMany(ctx, []string{"tea", "cake", "unicorn"}, func(_ context.Context, keys []string) (map[string]int, error) {
		fmt.Println("query", keys)
		return map[string]int{"cake": 5}, nil
	}))
	// Output:
	// query [cake unicorn]
	// map[cake:5 tea:3] <nil>
}
