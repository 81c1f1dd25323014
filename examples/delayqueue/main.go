// Delayqueue runs jobs later: a reminder in ten minutes, the end of an unpaid order in thirty.
//
// Jobs wait in a sorted set, scored by when they are due. Taking a job does not remove it, but puts
// it off for a while, so one whose worker fails comes due again. A job can therefore run twice, and
// its handler must be safe to repeat.
//
// Output:
//
//	09:10 send a reminder: the mail server is down
//	09:15 send a reminder: done
//	09:30 cancel order 2: done
//	jobs left: 0
package main

import (
	"errors"
	"fmt"
	"time"

	"github.com/marrow/marrow/examples/internal/demo"
	"github.com/marrow/marrow/store"
)

func main() {
	var clock demo.Clock
	db := demo.Must(store.Open(store.Options{Now: clock.Now}))
	defer demo.Close(db)
	queue := NewQueue(db, "orders", 5*time.Minute)

	first := demo.Must(queue.Add("cancel order 1", 30*time.Minute))
	demo.Must(queue.Add("cancel order 2", 30*time.Minute))
	demo.Must(queue.Add("send a reminder", 10*time.Minute))
	demo.Check(queue.Remove(first)) // order 1 has been paid

	mailDown := true
	for range 60 { // a real worker would wait on a time.Ticker
		clock.Advance(time.Minute)
		for {
			job, err := queue.Take()
			if errors.Is(err, ErrNoneDue) {
				break
			}
			demo.Check(err)
			fmt.Print(clock.Now().Format("15:04 "), job.Payload, ": ")
			if mailDown {
				mailDown = false
				fmt.Println("the mail server is down")
				continue
			}
			fmt.Println("done")
			demo.Check(queue.Remove(job.ID))
		}
	}
	fmt.Println("jobs left:", demo.Must(queue.Len()))
}
