// Package geo maps places to sorted-set scores as Redis does, and finds the scores within a shape.
//
// A score interleaves 26 bits of longitude, in the odd places, with 26 of latitude, so each
// square of a coarser grid is one range of scores. A point on the east or north edge of the
// map has a 27th bit.
//
// Conversions to float64 forbid fused multiply-adds, so that every machine rounds alike.
package geo

import "math"

// The edges of the map, in degrees.
const (
	MaxLongitude = 180
	MaxLatitude  = 85.05112878
)

const (
	gridBits = 26
	gridSize = 1 << gridBits
	evenBits = 0x5555555555555555
)

// Point is a place, in degrees.
type Point struct{ Longitude, Latitude float64 }

// Valid reports whether p is on the map.
func (p Point) Valid() bool {
	return math.Abs(p.Longitude) <= MaxLongitude && math.Abs(p.Latitude) <= MaxLatitude
}

// Score returns the score of a valid point.
func (p Point) Score() float64 {
	return float64(interleave(gridLine(p.Longitude, MaxLongitude), gridLine(p.Latitude, MaxLatitude)))
}

// At returns the middle of the square that a score stands for. Any score gives a valid point.
func At(score float64) Point {
	var hash uint64 // out of range, this is what Redis makes of a score on x86-64
	switch {
	case score < 0:
		hash = uint64(int64(max(score, math.MinInt64)))
	case score < 1<<64:
		hash = uint64(score)
	}
	return Point{middle(gather(hash>>1), MaxLongitude), middle(gather(hash), MaxLatitude)}
}

// Geohash returns p's standard geohash of ten characters, padded to eleven as in Redis.
func (p Point) Geohash() string {
	const alphabet = "0123456789bcdefghjkmnpqrstuvwxyz"
	hash := interleave(gridLine(p.Longitude, MaxLongitude), gridLine(p.Latitude, 90))
	text := [11]byte{10: '0'}
	hash >>= 2*gridBits - 50
	for i := 9; i >= 0; i-- {
		text[i], hash = alphabet[hash%32], hash/32
	}
	return string(text[:])
}

// gridLine returns the column or row of a coordinate from -limit to limit.
func gridLine(degrees, limit float64) int64 { return int64((degrees + limit) / (2 * limit) * gridSize) }

// edge returns the coordinate at which a column or row begins.
func edge(line int64, limit float64) float64 {
	return float64(float64(line)*(2*limit/gridSize)) - limit
}

func middle(line int64, limit float64) float64 {
	if line >= gridSize {
		return limit
	}
	return (edge(line, limit) + edge(line+1, limit)) / 2
}

func interleave(column, row int64) uint64 { return spread(column)<<1 | spread(row) }

// spread moves 32 bits to the even places.
func spread(line int64) uint64 {
	x := uint64(uint32(line))
	x = (x | x<<16) & 0x0000ffff0000ffff
	x = (x | x<<8) & 0x00ff00ff00ff00ff
	x = (x | x<<4) & 0x0f0f0f0f0f0f0f0f
	x = (x | x<<2) & 0x3333333333333333
	return (x | x<<1) & evenBits
}

// gather undoes spread.
func gather(x uint64) int64 {
	x &= evenBits
	x = (x | x>>1) & 0x3333333333333333
	x = (x | x>>2) & 0x0f0f0f0f0f0f0f0f
	x = (x | x>>4) & 0x00ff00ff00ff00ff
	x = (x | x>>8) & 0x0000ffff0000ffff
	return int64(uint32(x | x>>16))
}
