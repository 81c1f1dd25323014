package stream_test

import (
	"fmt"
	"time"

	"github.com/marrow/marrow/stream"
)

func Example() {
	s := stream.New()
	for _, temp := range []string{"21", "22", "24"} {
		if err := s.Add(s.NextID(1000), "temp", temp); err != nil {
			fmt.Println(err)
		}
	}
	s.Trim(stream.MaxLen(2))
	for e := range s.All() {
		fmt.Println(e.ID, e.Values)
	}
	// Output:
	// 1000-1 [temp 22]
	// 1000-2 [temp 24]
}

func ExampleConsumer_ClaimIdle() {
	s := stream.New()
	_ = s.Add(stream.ID{Ms: 1}, "job", "resize")
	_ = s.Add(stream.ID{Ms: 2}, "job", "email")
	workers, _ := s.AddGroup("workers")
	ann, _ := workers.AddConsumer("ann", 0)
	bob, _ := workers.AddConsumer("bob", 0)

	// Ann takes both jobs, and finishes one. A minute later, Bob looks for what is stuck.
	jobs := ann.Read(10, false, 0)
	workers.Ack(jobs[0].ID)
	for _, job := range bob.ClaimIdle(30*time.Second, 10, 60_000) {
		fmt.Println(job.ID, job.Values, job.Claimed.Idle, job.Claimed.Deliveries)
	}
	// Output: 2-0 [job email] 1m0s 1
}

func ExampleStream_AddOnce() {
	s := stream.New()
	fmt.Println(s.AddOnce("till 1", "order 7", 1000, "total", "12"))
	fmt.Println(s.AddOnce("till 1", "order 7", 1500, "total", "12"))
	// Output:
	// 1000-0 true <nil>
	// 1000-0 false <nil>
}
