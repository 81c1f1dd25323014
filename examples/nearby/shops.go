package main

import "github.com/marrow/marrow/store"

const shopsKey = "shops"

// Shops is an index of where the shops are.
type Shops struct{ DB *store.DB }

// Place adds a shop or moves it. A position off the map gives store.ErrGeoRange.
func (s Shops) Place(name string, at store.GeoPos) error {
	_, err := s.DB.GeoAdd(shopsKey, store.GeoLocation{Name: name, Longitude: at.Longitude, Latitude: at.Latitude})
	return err
}

// Remove takes a shop out. The index is a sorted set, so that type's commands work on it.
func (s Shops) Remove(name string) error {
	_, err := s.DB.ZRem(shopsKey, name)
	return err
}

// Near returns up to n shops within a radius, nearest first. An n of 0 means all.
func (s Shops) Near(at store.GeoPos, km float64, n int64) ([]store.GeoLocation, error) {
	return s.DB.GeoSearchLocation(shopsKey, store.GeoSearchQuery{
		Longitude: at.Longitude, Latitude: at.Latitude,
		Radius: km, Unit: store.Kilometers,
		Sort: store.Ascending, Count: n,
	})
}
