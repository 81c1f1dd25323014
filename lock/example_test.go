package lock_test

import (
	"context"
	"fmt"
	"log"
	"time"

	"github.com/marrow/marrow/lock"
)

func Example() {
	locks, err := lock.New(lock.Options{})
	if err != nil {
		log.Panic(err)
	}
	defer func() { _ = locks.Close() }()

	// The timeout is for the wait. The lease is renewed until it is unlocked.
	ctx, cancel := context.WithTimeout(context.Background(), 5*time.Second)
	defer cancel()
	lease, err := locks.Mutex("invoice:42").Lock(ctx)
	if err != nil {
		log.Panic(err)
	}
	_, err = locks.Mutex("invoice:42").TryLock(ctx)
	fmt.Println(err)

	work := lease.Context() // ends if the lease is lost
	fmt.Println(work.Err(), lease.Unlock())
	fmt.Println(context.Cause(work))
	// Output:
	// lock: busy
	// <nil> <nil>
	// lock: unlocked
}

func ExampleReentrantMutex() {
	locks, _ := lock.New(lock.Options{})
	defer func() { _ = locks.Close() }()

	account := locks.ReentrantMutex("account:7")
	outer, _ := account.Lock(context.Background())
	inner, _ := account.Lock(outer.Context()) // the context says who is calling
	fmt.Println(inner.Fence() == outer.Fence(), inner.Unlock(), outer.Unlock())
	// Output: true <nil> <nil>
}

func ExampleSemaphore() {
	locks, _ := lock.New(lock.Options{})
	defer func() { _ = locks.Close() }()

	gpus := locks.Semaphore("gpus", 4).With(lock.Terms{MaxHold: time.Hour})
	for _, n := range []int{3, 2, 1} {
		_, err := gpus.TryAcquire(context.Background(), n)
		fmt.Println(n, err)
	}
	// Output:
	// 3 <nil>
	// 2 lock: busy
	// 1 <nil>
}

func ExampleLatch() {
	locks, _ := lock.New(lock.Options{})
	defer func() { _ = locks.Close() }()

	ctx, parts := context.Background(), locks.Latch("upload:9", 3)
	for range 3 {
		go func() { _, _ = parts.CountDown(ctx) }()
	}
	fmt.Println(parts.Wait(ctx))
	fmt.Println(parts.Remaining(ctx))
	// Output:
	// <nil>
	// 0 <nil>
}
