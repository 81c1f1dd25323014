// Cart keeps shopping carts that follow a guest through signing in, and vanish when abandoned.
//
// A cart is a hash from product to quantity, so a change touches one field and two browser tabs
// cannot overwrite each other. Each change restarts the cart's TTL.
//
// Output:
//
//	ada: map[mug:1 tea:2]
//	as a guest: map[jam:1 tea:1]
//	500 jars: a cart holds at most 99 of a product
//	signed in: map[jam:1 tea:3] and the guest has map[]
//	29 days on: map[jam:1 tea:3]
//	31 days on: map[]
package main

import (
	"crypto/rand"
	"fmt"
	"time"

	"github.com/marrow/marrow/examples/internal/demo"
	"github.com/marrow/marrow/store"
)

func main() {
	var clock demo.Clock
	db := demo.Must(store.Open(store.Options{Now: clock.Now}))
	defer demo.Close(db)

	ada := UserCart(db, "ada")
	demo.Check(ada.Add("tea", 2))
	demo.Check(ada.Add("mug", 1))
	fmt.Println("ada:", demo.Must(ada.Items()))
	demo.Check(ada.Add("mug", -1))

	guest := GuestCart(db, rand.Text())
	demo.Check(guest.Add("tea", 1))
	demo.Check(guest.Add("jam", 1))
	fmt.Println("as a guest:", demo.Must(guest.Items()))
	fmt.Println("500 jars:", guest.Add("jam", 500))

	demo.Check(ada.Absorb(guest))
	fmt.Println("signed in:", demo.Must(ada.Items()), "and the guest has", demo.Must(guest.Items()))

	clock.Advance(29 * 24 * time.Hour)
	fmt.Println("29 days on:", demo.Must(ada.Items()))
	clock.Advance(2 * 24 * time.Hour)
	fmt.Println("31 days on:", demo.Must(ada.Items()))
}
