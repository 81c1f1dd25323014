package store

import (
	"cmp"
	"math"
	"slices"

	"github.com/marrow/marrow/internal/geo"
	"github.com/marrow/marrow/object"
)

// GeoSearchQuery is an area, and which of the members in it to return.
type GeoSearchQuery struct {
	// The center is a member, if one is given, and otherwise this place.
	Member              Maybe[string]
	Longitude, Latitude float64

	// The area is a box, if it has a width or a height, and otherwise a circle.
	Radius              float64
	BoxWidth, BoxHeight float64
	Unit                GeoUnit // of those, and of the distances returned

	// Polygon, as in Valkey, takes the place of the center and the area. Its three or more corners are
	// joined by straight lines on a flat map that ends at the date line. Distances are from their mean.
	Polygon []GeoPos

	Sort     Order // by distance; if empty, they are sorted only for Count
	Count    int64 // the most to return, where 0 means all
	CountAny bool  // take the first Count that are found, rather than the first in order
}

// GeoSearchStoreQuery is a search whose result is stored.
type GeoSearchStoreQuery struct {
	GeoSearchQuery
	StoreDist bool // score each member by its distance, rather than its place
}

// geoSearch is a query that has been checked.
type geoSearch struct {
	*GeoSearchQuery
	meters    float64
	direction int
	measured  bool // the distances are needed
}

func (q *GeoSearchQuery) check() (s geoSearch, err error) {
	s.GeoSearchQuery = q
	if s.meters, err = q.Unit.meters(); err != nil {
		return s, err
	}
	if s.direction, err = q.Sort.direction(); err != nil {
		return s, err
	}
	switch smallest := min(q.Radius, q.BoxWidth, q.BoxHeight); {
	case !q.Member.OK && !q.center().Valid():
		err = ErrGeoRange
	case smallest < 0 || math.IsNaN(smallest):
		err = invalid("a radius, width or height is negative or NaN")
	case q.Radius != 0 && q.isBox():
		err = invalid("a radius and a box exclude each other")
	case q.Polygon != nil && (len(q.Polygon) < 3 || q.Member.OK || q.center() != GeoPos{} || q.Radius != 0 || q.isBox()):
		err = invalid("a polygon has at least three corners, and excludes a center, a radius and a box")
	case slices.ContainsFunc(q.Polygon, func(p GeoPos) bool { return !p.Valid() }):
		err = ErrGeoRange
	case q.Count < 0:
		err = errNegativeCount
	case q.CountAny && q.Count == 0:
		err = invalid("CountAny needs a Count")
	case q.Count > 0 && !q.CountAny:
		s.direction = cmp.Or(s.direction, 1)
	}
	return s, err
}

func (q *GeoSearchQuery) center() GeoPos { return GeoPos{Longitude: q.Longitude, Latitude: q.Latitude} }
func (q *GeoSearchQuery) isBox() bool    { return q.BoxWidth != 0 || q.BoxHeight != 0 }

func (s geoSearch) shape(z *object.ZSet) (geo.Shape, error) {
	if s.Polygon != nil {
		return geo.Polygon(s.Polygon), nil
	}
	center := s.center()
	if s.Member.OK {
		score, ok := z.Score(s.Member.Value)
		if !ok {
			return geo.Shape{}, ErrNotFound
		}
		center = geo.At(score)
	}
	if s.isBox() {
		return geo.Box(center, s.BoxWidth*s.meters, s.BoxHeight*s.meters), nil
	}
	return geo.Circle(center, s.Radius*s.meters), nil
}

// geoHit is a member in the area.
type geoHit struct {
	Z
	place  GeoPos
	meters float64
}

// usualHits is how many a search keeps on its stack.
const usualHits = 32

func (s geoSearch) find(hits []geoHit, z *object.ZSet, shape *geo.Shape) []geoHit {
	z.WalkBands(shape.AppendBands(make([][2]float64, 0, 9)), func(m Z) bool {
		var meters float64
		place, inside := shape.Near(m.Score)
		if inside && s.measured {
			meters, inside = shape.Locate(place)
		} else if inside {
			inside = shape.Contains(place)
		}
		if !inside {
			return true
		}
		hits = append(hits, geoHit{})
		hit := &hits[len(hits)-1] // filled where it lies: copying what has just been written stalls the processor
		hit.Z, hit.place, hit.meters = m, place, meters
		return !s.CountAny || int64(len(hits)) < s.Count
	})
	return hits
}

// arrange returns the order of the hits, cut to the count.
func (s geoSearch) arrange(ranks []sortRank, hits []geoHit) []sortRank {
	ranks = slices.Grow(ranks, len(hits))
	for i := range hits {
		ranks = append(ranks, sortRank{numberKey(hits[i].meters, s.direction), i})
	}
	return firstRanks(ranks, cmp.Or(s.Count, math.MaxInt64), nil)
}

// searchPlaces describes each member that a query finds, given its place and, if measured, its distance in the query's unit.
func searchPlaces[T any](c *commands, key string, q *GeoSearchQuery, measured bool, describe func(Z, GeoPos, float64) T) ([]T, error) {
	s, err := q.check()
	if err != nil {
		return nil, err
	}
	s.measured = measured || s.direction != 0
	hits := make([]geoHit, 0, usualHits)
	viewErr := zsets.view(c, key, func(z object.ZSet) {
		if z.Len() == 0 {
			return
		}
		var shape geo.Shape
		if shape, err = s.shape(&z); err == nil {
			hits = s.find(hits, &z, &shape)
		}
	})
	if err = cmp.Or(viewErr, err); err != nil {
		return nil, err
	}
	n, order := len(hits), []sortRank(nil)
	if s.direction != 0 {
		order = s.arrange(make([]sortRank, 0, usualHits), hits)
		n = len(order)
	}
	found := make([]T, n)
	for i := range found {
		hit := &hits[i]
		if order != nil {
			hit = &hits[order[i].index]
		}
		found[i] = describe(hit.Z, hit.place, hit.meters/s.meters)
	}
	return found, nil
}

// GeoSearch returns the members in an area. It gives [ErrNotFound] if the key exists and the center's Member does not.
func (c *commands) GeoSearch(key string, q GeoSearchQuery) ([]string, error) {
	return searchPlaces(c, key, &q, false, func(m Z, _ GeoPos, _ float64) string { return m.Member })
}

// GeoSearchLocation is [DB.GeoSearch] with each member's place and distance.
func (c *commands) GeoSearchLocation(key string, q GeoSearchQuery) ([]GeoLocation, error) {
	return searchPlaces(c, key, &q, true, func(m Z, p GeoPos, distance float64) GeoLocation {
		return GeoLocation{m.Member, p.Longitude, p.Latitude, distance, int64(m.Score)}
	})
}

// GeoSearchStore replaces destination with the result of [DB.GeoSearch] on key, and returns its size.
func (c *commands) GeoSearchStore(key, destination string, q GeoSearchStoreQuery) (int64, error) {
	return c.geoStore(key, destination, "geosearchstore", &q)
}

// GeoRadiusStore is [DB.GeoSearchStore] with the keyspace event of GEORADIUS and GEORADIUSBYMEMBER,
// whose other forms are all [DB.GeoSearchLocation].
func (c *commands) GeoRadiusStore(key, destination string, q GeoSearchStoreQuery) (int64, error) {
	return c.geoStore(key, destination, "georadiusstore", &q)
}

func (c *commands) geoStore(key, destination, event string, q *GeoSearchStoreQuery) (int64, error) {
	return c.zStore(destination, event, []string{key}, func(c *commands) ([]Z, error) {
		members, err := searchPlaces(c, key, &q.GeoSearchQuery, q.StoreDist, func(m Z, _ GeoPos, distance float64) Z {
			if q.StoreDist {
				m.Score = distance
			}
			return m
		})
		sortZ(members)
		return members, err
	})
}
