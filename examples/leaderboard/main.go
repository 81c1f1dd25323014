// Leaderboard ranks players by their best scores, while the scores keep coming.
//
// A sorted set is always in order, so a new score, a player's rank and any page of the table
// each take O(log n) to reach. Players with equal scores share a rank.
//
// Output:
//
//	The top three
//	  1. grace   980
//	  2. linus   950
//	  2. ada     950
//	Around ken
//	  2. ada     950
//	  4. ken     720
//	  5. dennis  610
package main

import (
	"fmt"

	"github.com/marrow/marrow/examples/internal/demo"
	"github.com/marrow/marrow/store"
)

func main() {
	db := demo.Must(store.Open(store.Options{}))
	defer demo.Close(db)
	board := NewBoard(db, "season-1")

	demo.Check(board.Record("ada", 900))
	demo.Check(board.Record("grace", 980))
	demo.Check(board.Record("linus", 950))
	demo.Check(board.Record("ken", 720))
	demo.Check(board.Record("dennis", 610))
	demo.Check(board.Record("rob", 540))
	demo.Check(board.Record("ada", 950))   // a new best
	demo.Check(board.Record("grace", 100)) // a bad game, which changes nothing

	show("The top three", demo.Must(board.Top(3)))
	show("Around ken", demo.Must(board.Around("ken", 1)))
}

func show(title string, rows []Row) {
	fmt.Println(title)
	for _, r := range rows {
		fmt.Printf("%3d. %-7s %g\n", r.Rank, r.Player, r.Score)
	}
}
