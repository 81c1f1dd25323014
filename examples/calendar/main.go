// Calendar records the days on which each user signed in, for a daily reward and a streak.
//
// A user's history is a bitmap with one bit a day, which is 46 bytes a year. SetBit returns the
// old bit, so of any number of sign-ins on one day, exactly one is the first.
//
// Output:
//
//	February  .##.....#................###
//	March     ####...........................
//	signed in on 6 days of February
//	streak on 5 March, before signing in: 7
//	first today: true
//	first today: false
//	streak on 5 March: 8
//	streak on 7 March: 0
package main

import (
	"fmt"
	"time"

	"github.com/marrow/marrow/examples/internal/demo"
	"github.com/marrow/marrow/store"
)

func main() {
	db := demo.Must(store.Open(store.Options{}))
	defer demo.Close(db)
	ada := NewCalendar(db, "ada")

	date := func(month time.Month, day int) time.Time { return time.Date(2027, month, day, 12, 0, 0, 0, time.UTC) }
	for _, day := range []int{2, 3, 9, 26, 27, 28} {
		demo.Must(ada.SignIn(date(time.February, day)))
	}
	for day := range 4 {
		demo.Must(ada.SignIn(date(time.March, day+1)))
	}
	for _, month := range []time.Month{time.February, time.March} {
		fmt.Printf("%-9s %s\n", month, draw(demo.Must(ada.Month(2027, month))))
	}
	fmt.Println("signed in on", demo.Must(ada.Count(date(time.February, 1), date(time.February, 28))), "days of February")

	today := date(time.March, 5)
	fmt.Println("streak on 5 March, before signing in:", demo.Must(ada.Streak(today)))
	fmt.Println("first today:", demo.Must(ada.SignIn(today)))
	fmt.Println("first today:", demo.Must(ada.SignIn(today.Add(time.Hour))))
	fmt.Println("streak on 5 March:", demo.Must(ada.Streak(today)))
	fmt.Println("streak on 7 March:", demo.Must(ada.Streak(date(time.March, 7))))
}

func draw(days []bool) []byte {
	marks := make([]byte, len(days))
	for i, present := range days {
		marks[i] = '.'
		if present {
			marks[i] = '#'
		}
	}
	return marks
}
