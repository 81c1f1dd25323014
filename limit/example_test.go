package limit_test

import (
	"context"
	"fmt"
	"log"
	"time"

	"github.com/marrow/marrow/limit"
)

func Example() {
	logins, err := limit.New(limit.Options{Algorithm: limit.SlidingWindow, Limit: 2, Per: time.Hour})
	if err != nil {
		log.Fatal(err)
	}
	defer func() { _ = logins.Close() }()

	for _, user := range []string{"ada", "ada", "ada", "bob"} {
		d, err := logins.Allow(context.Background(), user)
		if err != nil {
			log.Panic(err)
		}
		fmt.Println(user, d.Allowed, d.Remaining, d.RetryAfter.Round(time.Hour))
	}
	// Output:
	// ada true 1 0s
	// ada true 0 0s
	// ada false 0 1h0m0s
	// bob true 1 0s
}

func ExampleLimiter_WaitN() {
	bandwidth, _ := limit.New(limit.Options{Limit: 10 << 20, Per: time.Second, Burst: 64 << 10})
	defer func() { _ = bandwidth.Close() }()

	for _, bytes := range []int{64 << 10, 32 << 10, 1 << 20} {
		fmt.Println(bandwidth.WaitN(context.Background(), "tenant:7", bytes))
	}
	// Output:
	// <nil>
	// <nil>
	// limit: cost can never pass: 1048576 is not from 0 to 65536
}
