package command

import (
	"errors"
	"math"

	"github.com/marrow/marrow/store"
)

var (
	errGeoMember         = Errorf("ERR could not decode requested zset member")
	errGeoRadius         = Errorf("ERR need numeric radius")
	errGeoWidth          = Errorf("ERR need numeric width")
	errGeoHeight         = Errorf("ERR need numeric height")
	errGeoNegativeRadius = Errorf("ERR radius cannot be negative")
	errGeoNegativeBox    = Errorf("ERR height or width cannot be negative")
	errGeoCount          = Errorf("ERR COUNT must be > 0")
	errGeoAny            = Errorf("ERR the ANY argument requires COUNT argument")
)

// geoRequest is any of the six commands that search.
type geoRequest struct {
	parser
	store.GeoSearchStoreQuery
	geoDetails
	db          *store.DB
	key         string
	destination store.Maybe[string]

	hasPlace, hasRadius, hasBox bool
}

// geoDetails says what a reply tells of each member.
type geoDetails struct{ dist, hash, coord bool }

func geoRadius(c *Call) Reply {
	r := geoRequest{parser: c.parse(2), db: c.DB, key: c.Args[1]}
	r.Longitude, r.Latitude = r.geoPos()
	r.radius()
	return r.runRadius(c.Spec.Flags&Write != 0)
}

func geoRadiusByMember(c *Call) Reply {
	r := geoRequest{parser: c.parse(3), db: c.DB, key: c.Args[1]}
	r.Member = store.Some(c.Args[2])
	if r.radius(); r.failed() {
		if n, err := c.DB.ZCard(r.key); err == nil && n == 0 { // Redis reads no radius for a missing key
			r.parser, r.Radius = c.parse(5), 0
		}
	}
	return r.runRadius(c.Spec.Flags&Write != 0)
}

func (r *geoRequest) runRadius(mayStore bool) Reply {
	for r.more() {
		switch {
		case r.commonOption():
		case mayStore && r.option("STORE", 1):
			r.destination, r.StoreDist = store.Some(r.next()), false
		case mayStore && r.option("STOREDIST", 1):
			r.destination, r.StoreDist = store.Some(r.next()), true
		default:
			r.fail(errSyntax)
		}
	}
	r.checkDetails("STORE option in GEORADIUS")
	return r.run((*store.DB).GeoRadiusStore)
}

func geoSearch(c *Call) Reply {
	r := geoRequest{parser: c.parse(1), db: c.DB}
	if c.Spec.Flags&Write != 0 {
		r.destination = store.Some(r.next())
	}
	for r.key = r.next(); r.more(); {
		r.require(r.commonOption() || r.searchOption() || c.replaying() && r.polygon(), errSyntax)
	}
	if r.checkDetails("GEOSEARCHSTORE"); !r.Member.OK && !r.hasPlace {
		r.fail(Errorf("ERR exactly one of FROMMEMBER or FROMLONLAT can be specified for %s", c.Args[0]))
	} else if !r.hasRadius && !r.hasBox {
		r.fail(Errorf("ERR exactly one of BYRADIUS and BYBOX can be specified for %s", c.Args[0]))
	}
	return r.run((*store.DB).GeoSearchStore)
}

func (r *geoRequest) commonOption() bool {
	switch {
	case r.word("ASC"):
		r.Sort = store.Ascending
	case r.word("DESC"):
		r.Sort = store.Descending
	case r.option("COUNT", 1):
		r.Count = r.int()
		r.require(r.Count > 0, errGeoCount)
	case r.word("ANY"):
		r.CountAny = true
	case r.word("WITHDIST"):
		r.dist = true
	case r.word("WITHHASH"):
		r.hash = true
	case r.word("WITHCOORD"):
		r.coord = true
	default:
		return false
	}
	return true
}

func (r *geoRequest) searchOption() bool {
	switch {
	case !r.hasPlace && r.option("FROMMEMBER", 1):
		if r.Member.OK {
			r.checkKey() // the earlier one must exist too
		}
		r.Member = store.Some(r.next())
	case !r.Member.OK && r.option("FROMLONLAT", 2):
		r.Longitude, r.Latitude = r.geoPos()
		r.hasPlace = true
	case !r.hasBox && r.option("BYRADIUS", 2):
		r.radius()
	case !r.hasRadius && r.option("BYBOX", 3):
		r.BoxWidth, r.BoxHeight = r.floatOr(errGeoWidth), r.floatOr(errGeoHeight)
		r.require(r.BoxWidth >= 0 && r.BoxHeight >= 0, errGeoNegativeBox)
		r.Unit, r.hasBox = r.geoUnit(), true
	case r.destination.OK && r.word("STOREDIST"):
		r.StoreDist = true
	default:
		return false
	}
	return true
}

// polygon reads an option that Valkey has, and logs.
func (r *geoRequest) polygon() bool {
	if !r.option("BYPOLYGON", 1) {
		return false
	}
	for n := r.intIn(3, math.MaxInt64, errSyntax); n > 0 && !r.failed(); n-- {
		longitude, latitude := r.geoPos()
		r.Polygon = append(r.Polygon, store.GeoPos{Longitude: longitude, Latitude: latitude})
	}
	r.Unit, r.hasPlace, r.hasBox = store.Meters, true, true
	return true
}

func (r *geoRequest) radius() {
	r.Radius = r.floatOr(errGeoRadius)
	r.require(r.Radius >= 0, errGeoNegativeRadius)
	r.Unit, r.hasRadius = r.geoUnit(), true
}

func (r *geoRequest) checkDetails(storing string) {
	if r.destination.OK && r.geoDetails != (geoDetails{}) {
		r.fail(Errorf("ERR %s is not compatible with WITHDIST, WITHHASH and WITHCOORD options", storing))
	}
}

// checkKey puts first the errors that Redis meets before those of later arguments: the key's type, and the center.
func (r *geoRequest) checkKey() {
	if r.failed() && r.err.text == errGeoMember.text {
		return
	}
	n, err := r.db.ZCard(r.key)
	if err == nil && n > 0 && r.Member.OK {
		_, err = r.db.ZScore(r.key, r.Member.Value)
	}
	if err != nil {
		r.rest, r.err = nil, unlessGeo(err, Reply{})
	}
}

func unlessGeo(err error, r Reply) Reply {
	if errors.Is(err, store.ErrNotFound) {
		return errGeoMember
	}
	return unless(err, r)
}

func (r *geoRequest) run(save func(*store.DB, string, string, store.GeoSearchStoreQuery) (int64, error)) Reply {
	switch r.require(!r.CountAny || r.Count > 0, errGeoAny); {
	case r.failed():
		r.checkKey()
		return r.err
	case r.destination.OK:
		n, err := save(r.db, r.key, r.destination.Value, r.GeoSearchStoreQuery)
		return unlessGeo(err, Int(n))
	case r.geoDetails == geoDetails{}:
		members, err := r.db.GeoSearch(r.key, r.GeoSearchQuery)
		return unlessGeo(err, Strings(members...))
	}
	locations, err := r.db.GeoSearchLocation(r.key, r.GeoSearchQuery)
	return unlessGeo(err, arrayOf(locations, r.describe))
}

func (d geoDetails) describe(l store.GeoLocation) Reply {
	parts := append(make([]Reply, 0, 4), Bulk(l.Name))
	if d.dist {
		parts = append(parts, geoDistance(l.Dist))
	}
	if d.hash {
		parts = append(parts, Int(l.GeoHash))
	}
	if d.coord {
		parts = append(parts, Array(Float(l.Longitude), Float(l.Latitude)))
	}
	return Array(parts...)
}
