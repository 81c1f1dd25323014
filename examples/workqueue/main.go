// Workqueue shares jobs among workers, and loses none when a worker crashes.
//
// A stream's consumer group gives each job to one worker, and keeps it pending until that worker
// says that it is done. A job that stays pending too long goes to another worker, and one that has
// failed three times is set aside. A worker can crash between doing a job and saying so, or just be
// slow, so a job can run twice: its handler must be safe to repeat.
//
// Output:
//
//	a worker crashes on corrupt.png
//	a worker crashes on corrupt.png
//	a worker crashes on corrupt.png
//	a worker crashes on photo-0.png
//	four workers start, a minute later
//	100 of 100 photos were resized exactly once
//	jobs left: 0
//	set aside: [corrupt.png]
package main

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/marrow/marrow/examples/internal/demo"
	"github.com/marrow/marrow/store"
)

const photos = 100

func main() {
	var clock demo.Clock
	db := demo.Must(store.Open(store.Options{Now: clock.Now}))
	defer demo.Close(db)
	queue := demo.Must(OpenQueue(db, "resize", time.Minute))
	ctx, stop := context.WithTimeout(context.Background(), 10*time.Second)
	defer stop()

	demo.Check(queue.Add("corrupt.png"))
	for i := range photos {
		demo.Check(queue.Add(fmt.Sprintf("photo-%d.png", i)))
	}

	// To the queue, a crash is a job that is taken and never heard of again.
	for range maxTries + 1 {
		fmt.Println("a worker crashes on", demo.Must(queue.Take(ctx, "unlucky")).Payload)
		clock.Advance(time.Minute)
	}

	fmt.Println("four workers start, a minute later")
	once := 0
	for _, times := range resizeAll(ctx, queue) {
		if times == 1 {
			once++
		}
	}
	fmt.Println(once, "of", photos, "photos were resized exactly once")
	fmt.Println("jobs left:", demo.Must(queue.Len()))
	fmt.Println("set aside:", demo.Must(queue.Failed()))
}

// resizeAll runs workers until the queue is empty, and returns how often each job was done.
func resizeAll(ctx context.Context, queue Queue) map[string]int {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	var mu sync.Mutex
	resized := map[string]int{}

	var workers sync.WaitGroup
	for _, name := range []string{"ann", "bob", "cat", "dan"} {
		workers.Go(func() {
			for {
				job, err := queue.Take(ctx, name)
				if errors.Is(err, context.Canceled) {
					return
				}
				demo.Check(err)

				mu.Lock()
				resized[job.Payload]++
				mu.Unlock()

				demo.Check(queue.Done(job))
				if demo.Must(queue.Len()) == 0 {
					stop()
				}
			}
		})
	}
	workers.Wait()
	return resized
}
