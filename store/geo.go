package store

import (
	"strings"

	"github.com/marrow/marrow/internal/geo"
	"github.com/marrow/marrow/object"
)

// ErrGeoRange means that a longitude is beyond 180 degrees, or a latitude beyond 85.05112878.
// It wraps [ErrInvalidArgument].
var ErrGeoRange = invalid("longitude or latitude is out of range")

// GeoPos is a Longitude and a Latitude, in degrees. Its Valid method reports whether they are in range.
type GeoPos = geo.Point

// GeoLocation is a member of a sorted set whose score stands for a place, to within half a metre.
type GeoLocation struct {
	Name                string
	Longitude, Latitude float64

	// A search fills these in.
	Dist    float64 // from its center, in its unit
	GeoHash int64   // the score
}

// GeoUnit is a unit of distance, in any letter case. If empty it is [Kilometers], as in go-redis.
type GeoUnit string

// The units.
const (
	Meters     GeoUnit = "m"
	Kilometers GeoUnit = "km"
	Feet       GeoUnit = "ft"
	Miles      GeoUnit = "mi"
)

func (u GeoUnit) meters() (float64, error) {
	switch u {
	case Meters:
		return 1, nil
	case Kilometers, "":
		return 1000, nil
	case Feet:
		return 0.3048, nil
	case Miles:
		return 1609.34, nil
	}
	if lower := GeoUnit(strings.ToLower(string(u))); lower != u {
		return lower.meters()
	}
	return 0, invalid("the unit is not m, km, ft or mi")
}

// GeoAddArgs holds the members and options of GEOADD.
type GeoAddArgs struct {
	NX bool // only add new members
	XX bool // only move existing members
	Ch bool // count moved members as well as new ones

	Locations []GeoLocation
}

// GeoAdd sets the places of members of a sorted set, and returns how many are new.
func (c *commands) GeoAdd(key string, locations ...GeoLocation) (int64, error) {
	return c.GeoAddArgs(key, GeoAddArgs{Locations: locations})
}

// GeoAddArgs is [DB.GeoAdd] with options.
func (c *commands) GeoAddArgs(key string, args GeoAddArgs) (int64, error) {
	members := make([]Z, len(args.Locations))
	for i, l := range args.Locations {
		p := GeoPos{Longitude: l.Longitude, Latitude: l.Latitude}
		if !p.Valid() {
			return 0, ErrGeoRange
		}
		members[i] = Z{Score: p.Score(), Member: l.Name}
	}
	return c.ZAddArgs(key, ZAddArgs{NX: args.NX, XX: args.XX, Ch: args.Ch, Members: members})
}

// GeoPos returns the place of each member.
func (c *commands) GeoPos(key string, members ...string) ([]Maybe[GeoPos], error) {
	return describePlaces(c, key, members, func(p GeoPos) GeoPos { return p })
}

// GeoHash returns the standard geohash of each member, in 11 characters.
func (c *commands) GeoHash(key string, members ...string) ([]Maybe[string], error) {
	return describePlaces(c, key, members, GeoPos.Geohash)
}

func describePlaces[T any](c *commands, key string, members []string, describe func(GeoPos) T) (all []Maybe[T], err error) {
	err = zsets.view(c, key, func(z object.ZSet) {
		all = make([]Maybe[T], len(members))
		for i, member := range members {
			if score, ok := z.Score(member); ok {
				all[i] = Some(describe(geo.At(score)))
			}
		}
	})
	return all, err
}

// GeoDist returns the distance between two members on a sphere, or [ErrNotFound] if either is missing.
func (c *commands) GeoDist(key, member1, member2 string, unit GeoUnit) (float64, error) {
	meters, err := unit.meters()
	if err != nil {
		return 0, err
	}
	var from, to Maybe[float64]
	err = zsets.view(c, key, func(z object.ZSet) {
		from.Value, from.OK = z.Score(member1)
		to.Value, to.OK = z.Score(member2)
	})
	if err = orNotFound(from.OK && to.OK, err); err != nil {
		return 0, err
	}
	return geo.Distance(geo.At(from.Value), geo.At(to.Value)) / meters, nil
}
