// Nearby finds the shops closest to a customer.
//
// A geo index is a sorted set whose scores interleave the bits of longitude and latitude. Places
// that are close mostly have close scores, so a search reads a few short ranges, not every shop.
//
// Output:
//
//	The three nearest within 5 km
//	  0.5 km  Covent Garden
//	  0.9 km  Soho
//	  2.6 km  Borough Market
//	All within 5 km, once Soho has shut
//	  0.5 km  Covent Garden
//	  2.6 km  Borough Market
//	  3.6 km  Camden
package main

import (
	"fmt"

	"github.com/marrow/marrow/examples/internal/demo"
	"github.com/marrow/marrow/store"
)

func main() {
	db := demo.Must(store.Open(store.Options{}))
	defer demo.Close(db)
	shops := Shops{db}

	demo.Check(shops.Place("Covent Garden", store.GeoPos{Latitude: 51.5117, Longitude: -0.1240}))
	demo.Check(shops.Place("Soho", store.GeoPos{Latitude: 51.5136, Longitude: -0.1365}))
	demo.Check(shops.Place("Borough Market", store.GeoPos{Latitude: 51.5055, Longitude: -0.0910}))
	demo.Check(shops.Place("Camden", store.GeoPos{Latitude: 51.5390, Longitude: -0.1426}))
	demo.Check(shops.Place("Greenwich", store.GeoPos{Latitude: 51.4826, Longitude: -0.0077}))

	trafalgarSquare := store.GeoPos{Latitude: 51.5080, Longitude: -0.1281}
	show("The three nearest within 5 km", demo.Must(shops.Near(trafalgarSquare, 5, 3)))

	demo.Check(shops.Remove("Soho"))
	show("All within 5 km, once Soho has shut", demo.Must(shops.Near(trafalgarSquare, 5, 0)))
}

func show(title string, found []store.GeoLocation) {
	fmt.Println(title)
	for _, shop := range found {
		fmt.Printf("  %.1f km  %s\n", shop.Dist, shop.Name)
	}
}
