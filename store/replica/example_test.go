package replica_test

import (
	"context"
	"errors"
	"fmt"
	"log"

	"github.com/redis/go-redis/v9"

	"github.com/marrow/marrow/store/command"
	"github.com/marrow/marrow/store/replica"
)

// primaryOptions stands in for &redis.UniversalOptions{Addrs: []string{"redis:6379"}}, with a
// primary that has one key, and has just run INCR on it.
func primaryOptions() *redis.UniversalOptions {
	f, incr := newFake(), wire("INCR visits")
	f.answers = []string{fullSync(firstID, 0, "visits", "41") + incr}
	f.replies["info"] = infoReply(firstID, len(incr))
	return f.options()
}

func Example() {
	ctx := context.Background()
	r, err := replica.Open(ctx, primaryOptions(), replica.Options{})
	if err != nil {
		log.Fatal(err)
	}

	// After a write to the primary, wait for it before reading it here.
	if err := r.CatchUp(ctx); err != nil {
		log.Fatal(err)
	}
	fmt.Println(r.Get("visits"))

	_, err = r.Incr("visits")
	fmt.Println(errors.Is(err, replica.ErrReadOnly), r.Status().State)
	fmt.Println(r.Close())
	// Output:
	// 42 <nil>
	// true streaming
	// <nil>
}

func ExampleReplica_Commands() {
	ctx := context.Background()
	r, err := replica.Open(ctx, primaryOptions(), replica.Options{})
	if err != nil {
		log.Fatal(err)
	}
	defer func() { _ = r.Close() }()

	conn := command.New(r.DB, r.Commands()).Conn() // server.New takes it too
	defer conn.Close()
	_, err = conn.Do(ctx, "SET", "k", "v")
	fmt.Println(err)
	// Output: READONLY You can't write against a read only replica.
}
