// Visitors counts the different people who saw a page, by day or over any run of days.
//
// A set of their IDs would grow with the crowd. A HyperLogLog stays within 12 KiB, at the price of
// a standard error of 0.81%. Days are counted together as a union, so whoever returns counts once.
//
// Output:
//
//	Tuesday    20000 visitors, counted as 20241
//	Wednesday  20000 visitors, counted as 19970
//	Thursday   20000 visitors, counted as 19892
//	All three  40000 visitors, counted as 40034
package main

import (
	"fmt"
	"strconv"
	"time"

	"github.com/marrow/marrow/examples/internal/demo"
	"github.com/marrow/marrow/store"
)

func main() {
	var clock demo.Clock
	db := demo.Must(store.Open(store.Options{Now: clock.Now}))
	defer demo.Close(db)
	home := Counter{DB: db, Page: "/home"}

	// Half of each day's visitors also came the day before, and each looks twice.
	const daily, days = 20_000, 3
	for day := range days {
		clock.Advance(24 * time.Hour)
		for view := range 2 * daily {
			demo.Check(home.Visit("visitor-" + strconv.Itoa(day*daily/2+view%daily)))
		}
		fmt.Printf("%-10s %d visitors, counted as %d\n", clock.Now().Weekday(), daily, demo.Must(home.Unique(1)))
	}
	fmt.Printf("%-10s %d visitors, counted as %d\n", "All three", (days+1)*daily/2, demo.Must(home.Unique(days)))
}
