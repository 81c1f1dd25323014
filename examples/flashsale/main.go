// Flashsale sells a small stock to a crowd: never a unit too many, and never two to one buyer.
//
// Looking at the stock and then taking from it oversells, because others buy in between. Atomic
// makes the two one step. The set of buyers is the only record, so no counter can disagree with it.
//
// Output:
//
//	100 tickets, and 1000 shoppers who each click twice
//	told that they had won: 100
//	on record as buyers:    100
package main

import (
	"errors"
	"fmt"
	"runtime"
	"strconv"
	"sync"
	"sync/atomic"
	"time"

	"github.com/marrow/marrow/examples/internal/demo"
	"github.com/marrow/marrow/store"
)

const stock, shoppers = 100, 1000

func main() {
	// A clock that lets other goroutines in, so that a gap between a check and a write could not go unnoticed.
	now := func() time.Time {
		runtime.Gosched()
		return time.Now()
	}
	db := demo.Must(store.Open(store.Options{Now: now}))
	defer demo.Close(db)

	sale := NewSale(db, "concert", stock, time.Now().Add(time.Hour))
	fmt.Printf("%d tickets, and %d shoppers who each click twice\n", stock, shoppers)
	fmt.Println("told that they had won:", rush(sale))
	fmt.Println("on record as buyers:   ", len(demo.Must(sale.Buyers())))
}

// rush sends every click at once, each on a goroutine of its own, and counts those that succeed.
func rush(sale Sale) int {
	var won atomic.Int64
	var crowd sync.WaitGroup
	doors := make(chan struct{})
	for click := range 2 * shoppers {
		crowd.Go(func() {
			<-doors
			err := sale.Buy(strconv.Itoa(click / 2))
			if !errors.Is(err, ErrSoldOut) && !errors.Is(err, ErrOneEach) {
				demo.Check(err)
				won.Add(1)
			}
		})
	}
	close(doors)
	crowd.Wait()
	return int(won.Load())
}
