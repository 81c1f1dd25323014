package command

import (
	"math"
	"slices"
	"strconv"

	"github.com/marrow/marrow/store"
)

var geoCommands = []Spec{
	{Name: "geoadd", Arity: -5, Flags: Write | DenyOOM, Keys: oneKey(updates), Run: geoAdd},
	{Name: "geodist", Arity: -4, Flags: ReadOnly, Keys: oneKey(reads), ternary: geoDistInMeters, Run: geoDist},
	{Name: "geohash", Arity: -2, Flags: ReadOnly, Keys: oneKey(reads), binary: geoHashOne, Run: geoHash},
	{Name: "geopos", Arity: -2, Flags: ReadOnly, Keys: oneKey(reads), binary: geoPosOne, Run: geoPos},
	{Name: "georadius", Arity: -6, Flags: Write | DenyOOM, Keys: geoRadiusKeys(6), Run: geoRadius},
	{Name: "georadius_ro", Arity: -6, Flags: ReadOnly, Keys: oneKey(reads), Run: geoRadius},
	{Name: "georadiusbymember", Arity: -5, Flags: Write | DenyOOM, Keys: geoRadiusKeys(5), Run: geoRadiusByMember},
	{Name: "georadiusbymember_ro", Arity: -5, Flags: ReadOnly, Keys: oneKey(reads), Run: geoRadiusByMember},
	{Name: "geosearch", Arity: -7, Flags: ReadOnly, Keys: oneKey(reads), Run: geoSearch},
	{Name: "geosearchstore", Arity: -8, Flags: Write | DenyOOM, Keys: twoKeys(overwrites, reads), Run: geoSearch},
}

func geoRadiusKeys(options int) []KeySpec {
	return append(oneKey(reads),
		KeySpec{Access: overwrites, First: options, Keyword: "STORE"},
		KeySpec{Access: overwrites, First: options, Keyword: "STOREDIST"})
}

var errGeoUnit = Errorf("ERR unsupported unit provided. please use M, KM, FT, MI")

func (p *parser) geoUnit() store.GeoUnit {
	for _, unit := range [...]store.GeoUnit{store.Meters, store.Kilometers, store.Feet, store.Miles} {
		if p.word(string(unit)) {
			return unit
		}
	}
	p.fail(errGeoUnit)
	return ""
}

func (p *parser) geoPos() (longitude, latitude float64) {
	at := store.GeoPos{Longitude: p.float(), Latitude: p.float()}
	if !at.Valid() {
		p.fail(Errorf("ERR invalid longitude,latitude pair %s,%s", sixDecimals(at.Longitude), sixDecimals(at.Latitude)))
	}
	return at.Longitude, at.Latitude
}

func sixDecimals(f float64) string {
	if math.IsInf(f, 0) {
		return Float(f).Text()
	}
	return strconv.FormatFloat(f, 'f', 6, 64)
}

func geoAdd(c *Call) Reply {
	p := c.parse(2)
	var args store.GeoAddArgs
	for options := true; options; {
		switch {
		case p.word("NX"):
			args.NX = true
		case p.word("XX"):
			args.XX = true
		case p.word("CH"):
			args.Ch = true
		default:
			options = false
		}
	}
	p.require(p.more() && len(p.rest)%3 == 0 && (!args.NX || !args.XX), errSyntax)
	var few [4]store.GeoLocation
	args.Locations = slices.Grow(few[:0], len(p.rest)/3)[:len(p.rest)/3]
	for i := 0; p.more(); i++ {
		l := &args.Locations[i]
		l.Longitude, l.Latitude = p.geoPos()
		l.Name = p.next()
	}
	if p.failed() {
		return p.err
	}
	return integer(c.DB.GeoAddArgs(c.Args[1], args))
}

func geoDistInMeters(db *store.DB, key, from, to string) Reply {
	distance, err := db.GeoDist(key, from, to, store.Meters)
	return unless(err, geoDistance(distance))
}

func geoDist(c *Call) Reply {
	p := c.parse(4)
	p.require(len(p.rest) == 1, errSyntax)
	unit := p.geoUnit()
	if p.failed() {
		return p.err
	}
	distance, err := c.DB.GeoDist(c.Args[1], c.Args[2], c.Args[3], unit)
	return unless(err, geoDistance(distance))
}

// geoDistance has four decimals. As in Redis, it is the product with 10,000 that is rounded.
func geoDistance(distance float64) Reply {
	const scale = 10_000
	n := int64(math.RoundToEven(distance * scale))
	text := strconv.AppendInt(make([]byte, 0, 24), n/scale, 10)
	point := len(text)
	text = strconv.AppendInt(text, scale+n%scale, 10)
	text[point] = '.'
	return Bulk(string(text))
}

func geoHashOne(db *store.DB, key, member string) Reply { return maybeBulks(db.GeoHash(key, member)) }

func geoHash(c *Call) Reply { return maybeBulks(c.DB.GeoHash(c.Args[1], c.Args[2:]...)) }

func geoPosOne(db *store.DB, key, member string) Reply {
	return positionArray.unless(db.GeoPos(key, member))
}

func geoPos(c *Call) Reply { return positionArray.unless(c.DB.GeoPos(c.Args[1], c.Args[2:]...)) }

var positionArray = arrays(func(p store.Maybe[store.GeoPos]) Reply {
	if !p.OK {
		return NullArray()
	}
	return Array(Float(p.Value.Longitude), Float(p.Value.Latitude))
})
