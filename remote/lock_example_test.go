package remote_test

import (
	"context"
	"fmt"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/marrow/marrow/limit"
	"github.com/marrow/marrow/lock"
	"github.com/marrow/marrow/remote"
	"github.com/marrow/marrow/store"
	"github.com/marrow/marrow/store/script"
	"github.com/marrow/marrow/store/server"
)

// standIn returns a client of a server in this process. A program would call redis.NewUniversalClient.
func standIn() (client redis.UniversalClient, stop func()) {
	db, err := store.Open(store.Options{})
	if err != nil {
		panic(err)
	}
	srv := server.New(db, server.Options{}, script.Commands(script.Options{}))
	client = redis.NewClient(&redis.Options{Addr: "127.0.0.1:0", Dialer: srv.Dial})
	return client, func() { _, _, _ = client.Close(), srv.Close(), db.Close() }
}

func ExampleNewLocks() {
	client, stop := standIn()
	defer stop()
	backend, err := remote.NewLocks(client, remote.LockOptions{})
	if err != nil {
		panic(err)
	}
	defer func() { _ = backend.Close() }()

	// Each process has a Locker of its own.
	here, _ := lock.New(lock.Options{Backend: backend, Timeout: 10 * time.Second})
	defer func() { _ = here.Close() }()
	there, _ := lock.New(lock.Options{Backend: backend, Timeout: 10 * time.Second})
	defer func() { _ = there.Close() }()

	ctx := context.Background()
	first, err := here.Mutex("invoice:42").Lock(ctx)
	if err != nil {
		panic(err)
	}
	_, err = there.Mutex("invoice:42").TryLock(ctx)
	fmt.Println(err)

	_ = first.Unlock()
	second, err := there.Mutex("invoice:42").Lock(ctx)
	if err != nil {
		panic(err)
	}
	fmt.Println(second.Fence() > first.Fence())
	// Output:
	// lock: busy
	// true
}

func ExampleNewRedlock() {
	var clients []redis.UniversalClient
	for range 3 {
		client, stop := standIn()
		defer stop()
		clients = append(clients, client)
	}
	backend, err := remote.NewRedlock(clients, remote.RedlockOptions{Timeout: 10 * time.Second})
	if err != nil {
		panic(err)
	}
	defer func() { _ = backend.Close() }()
	locks, _ := lock.New(lock.Options{Backend: backend, Timeout: 10 * time.Second})
	defer func() { _ = locks.Close() }()

	lease, err := locks.Mutex("leader").Lock(context.Background())
	if err != nil {
		panic(err)
	}
	_ = clients[0].Close() // two of three are enough
	fmt.Println(lease.Name(), lease.Unlock())
	// Output: leader <nil>
}

func ExampleNewLimits() {
	client, stop := standIn()
	defer stop()
	backend, err := remote.NewLimits(client, remote.LimitOptions{})
	if err != nil {
		panic(err)
	}

	for range 3 { // each stands for a process
		logins, _ := limit.New(limit.Options{
			Backend: backend, Timeout: 10 * time.Second,
			Name: "logins", Algorithm: limit.SlidingWindow, Limit: 2, Per: time.Hour,
		})
		d, err := logins.Allow(context.Background(), "ada")
		fmt.Println(d.Allowed, d.Remaining, err)
		_ = logins.Close()
	}
	// Output:
	// true 1 <nil>
	// true 0 <nil>
	// false 0 <nil>
}
