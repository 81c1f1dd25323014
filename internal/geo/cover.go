package geo

import (
	"math"
	"slices"
)

// Redis looks in the square that holds the center and the eight around it, on a grid that it
// picks by rule of thumb, and an unsorted reply shows that order. The same squares come first
// here. Any others that the shape touches follow, so that no point is missed.

// A square is a column and a row of a coarse grid.
type square struct{ column, row int64 }

var neighbours = [...]square{{0, 0}, {0, 1}, {0, -1}, {1, 0}, {-1, 0}, {1, 1}, {-1, 1}, {1, -1}, {-1, -1}}

// A grid is the base-2 logarithm of the side of its squares, in lines of the finest.
type grid uint8

func (g grid) squareOf(p Point) square {
	return square{gridLine(p.Longitude, MaxLongitude) >> g, gridLine(p.Latitude, MaxLatitude) >> g}
}

// move returns a line so many squares on, round the map.
func (g grid) move(line, by int64) int64 {
	if by == 0 {
		return line
	}
	return (line + by) & (gridSize>>g - 1)
}

func (g grid) lines(line int64) stretch { return stretch{line << g, (line+1)<<g - 1} }

// spans reports whether a line and its two neighbours reach from low to high.
func (g grid) spans(line int64, low, high, limit float64) bool {
	short := edge(g.move(line, -1)<<g, limit) > low || edge((g.move(line, 1)+1)<<g, limit) < high
	return !short
}

// grid returns the one that Redis picks.
func (s *Shape) grid() grid {
	const halfEquator = 20037726.37
	radius, latitude := s.halfWidth, math.Abs(s.center.Latitude)
	if !s.round {
		radius = math.Hypot(s.halfWidth, s.halfHeight)
	}
	level := gridBits
	if radius > 0 {
		for level = -1; radius < halfEquator; radius *= 2 {
			level++
		}
		if latitude > 80 {
			level -= 2
		} else if latitude > 66 {
			level--
		}
	}
	g := grid(gridBits - min(max(level, 1), gridBits))

	up := s.latitudeReach()
	across := degrees(s.halfWidth / earthRadius / math.Cos(radians(latitude+up)))
	c, home := s.center, g.squareOf(s.center)
	if g.spans(home.row, c.Latitude-up, c.Latitude+up, MaxLatitude) &&
		g.spans(home.column, c.Longitude-across, c.Longitude+across, MaxLongitude) {
		return g
	}
	return min(g+1, gridBits-1)
}

// AppendBands appends ranges of scores, from low up to but not including high, that hold all of s and do not overlap.
func (s *Shape) AppendBands(bands [][2]float64) [][2]float64 {
	g := s.grid()
	for _, sq := range s.squares(g, make([]square, 0, 16)) {
		// Scores grow with both column and row, so two corners bound the part of a square that matters.
		rows, low, high := g.lines(sq.row).within(s.rows), uint64(math.MaxUint64), uint64(0)
		for _, columns := range &s.columns {
			if columns = g.lines(sq.column).within(columns); !columns.empty() {
				low = min(low, interleave(columns.first, rows.first))
				high = max(high, interleave(columns.last, rows.last)+1)
			}
		}
		bands = append(bands, [2]float64{roundUp(low), roundUp(high)})
	}
	return bands
}

// roundUp returns the first score at or above a hash. On the east edge, past 2^53, scores are even.
func roundUp(hash uint64) float64 { return float64(hash + hash&(hash>>53)) }

// coarse returns the lines of g that a stretch of the finest touches.
func (g grid) coarse(s stretch) stretch {
	if s.empty() {
		return s
	}
	return stretch{s.first >> g, s.last >> g}
}

// squares appends those that s may touch, in order.
func (s *Shape) squares(g grid, all []square) []square {
	rows, columns := g.coarse(s.rows), [2]stretch{g.coarse(s.columns[0]), g.coarse(s.columns[1])}
	home := g.squareOf(s.center)
	for _, n := range &neighbours {
		sq := square{g.move(home.column, n.column), g.move(home.row, n.row)}
		if rows.has(sq.row) && (columns[0].has(sq.column) || columns[1].has(sq.column)) && !slices.Contains(all, sq) {
			all = append(all, sq)
		}
	}
	if int64(len(all)) == rows.len()*(columns[0].len()+columns[1].len()) { // nearly always, those are all
		return all
	}
	for _, part := range columns {
		for column := part.first; column <= part.last; column++ {
			for row := rows.first; row <= rows.last; row++ {
				if sq := (square{column, row}); !slices.Contains(all, sq) {
					all = append(all, sq)
				}
			}
		}
	}
	return all
}
