package store_test

import (
	"fmt"

	"github.com/marrow/marrow/store"
)

func ExampleDB_BitOpAnd() {
	db, _ := store.Open(store.Options{})
	defer func() { _ = db.Close() }()

	_, _ = db.SetBit("monday", 7, 1)
	_, _ = db.SetBit("monday", 42, 1)
	_, _ = db.SetBit("tuesday", 42, 1)
	_, _ = db.BitOpAnd("both", "monday", "tuesday")
	fmt.Println(db.BitCount("both", nil))
	fmt.Println(db.BitPos("both", 1))
	// Output:
	// 1 <nil>
	// 42 <nil>
}

func ExampleDB_BitField() {
	db, _ := store.Open(store.Options{})
	defer func() { _ = db.Close() }()

	health := store.BitField{Offset: 8, Width: 4}
	fmt.Println(db.BitField("player", health.IncrBy(20, store.OverflowSat), health.IncrBy(1, store.OverflowFail)))
	// Output: [{15 true} {0 false}] <nil>
}

func ExampleDB_PFCount() {
	db, _ := store.Open(store.Options{})
	defer func() { _ = db.Close() }()

	_, _ = db.PFAdd("monday", "ada", "grace")
	_, _ = db.PFAdd("tuesday", "ada", "edsger")
	fmt.Println(db.PFCount("monday", "tuesday"))
	// Output: 3 <nil>
}

func ExampleDB_GeoSearchLocation() {
	db, _ := store.Open(store.Options{})
	defer func() { _ = db.Close() }()

	_, _ = db.GeoAdd("cities",
		store.GeoLocation{Name: "Paris", Longitude: 2.35, Latitude: 48.86},
		store.GeoLocation{Name: "London", Longitude: -0.13, Latitude: 51.51},
		store.GeoLocation{Name: "Rome", Longitude: 12.5, Latitude: 41.9})
	near := store.GeoSearchQuery{Member: store.Some("Paris"), Radius: 500, Unit: store.Kilometers, Sort: store.Ascending}
	cities, _ := db.GeoSearchLocation("cities", near)
	for _, city := range cities {
		fmt.Printf("%s %.0f km\n", city.Name, city.Dist)
	}
	// Output:
	// Paris 0 km
	// London 344 km
}

func ExampleDB_Sort() {
	db, _ := store.Open(store.Options{})
	defer func() { _ = db.Close() }()

	_, _ = db.SAdd("team", "1", "2")
	_, _ = db.HSet("user:1", "name", "Grace", "born", "1906")
	_, _ = db.HSet("user:2", "name", "Ada", "born", "1815")
	fmt.Println(db.Sort("team", store.Sort{By: "user:*->born", Get: []string{"#", "user:*->name"}}))
	// Output: [2 Ada 1 Grace] <nil>
}

func ExampleDB_LCS() {
	db, _ := store.Open(store.Options{})
	defer func() { _ = db.Close() }()

	_, _ = db.Append("old", "bone marrow")
	_, _ = db.Append("new", "one arrow")
	match, _ := db.LCS(store.LCSQuery{Key1: "old", Key2: "new"})
	fmt.Println(match.MatchString)
	// Output: one arrow
}
