package geo

import "math"

// Shape is a circle or a box around a valid point, or a polygon.
type Shape struct {
	center                Point
	halfWidth, halfHeight float64 // metres
	round                 bool

	surely float64 // a point whose haversine is below this is inside

	corners []Point // of a polygon, which the fields above only bound

	origin spot // of distances: the center, or the mean of the corners
	angles *angleTable

	// The grid lines that it may touch. If it crosses the date line, there are two stretches of columns.
	rows    stretch
	columns [2]stretch
}

// stretch is the grid lines from first to last, both included.
type stretch struct{ first, last int64 }

func (s stretch) has(line int64) bool { return s.first <= line && line <= s.last }
func (s stretch) empty() bool         { return s.first > s.last }
func (s stretch) len() int64          { return max(s.last-s.first+1, 0) }
func (s stretch) within(t stretch) stretch {
	return stretch{max(s.first, t.first), min(s.last, t.last)}
}

// Circle returns the points within so many metres of a center.
func Circle(center Point, radius float64) Shape {
	s := Shape{center: center, halfWidth: radius, halfHeight: radius, round: true}
	reach := 180.0
	if angle := radius / earthRadius; degrees(angle)+math.Abs(center.Latitude) < 89.999 { // it holds no pole
		reach = degrees(math.Asin(math.Sin(angle) / math.Cos(radians(center.Latitude))))
	}
	s.bound(reach)
	sine := s.angles.sin(min(radius/earthRadius, math.Pi) / 2)
	s.surely = 0.999 * sine * sine
	return s
}

// Box returns the points within half a height of the center's parallel, and within half
// a width of the point on their own parallel that has the center's longitude.
func Box(center Point, width, height float64) Shape {
	s := Shape{center: center, halfWidth: width / 2, halfHeight: height / 2}
	reach := 180.0
	narrowest := math.Cos(radians(min(math.Abs(center.Latitude)+s.latitudeReach(), MaxLatitude)))
	if sine := math.Sin(min(s.halfWidth/earthRadius, math.Pi)/2) / narrowest; sine < 0.999 {
		reach = 2 * degrees(math.Asin(sine))
	}
	s.bound(reach)
	return s
}

func (s *Shape) latitudeReach() float64 { return degrees(s.halfHeight / earthRadius) }

// bound sets the rows and columns, given the degrees that s reaches to east and west.
func (s *Shape) bound(reach float64) {
	const margin = 1e-7 // degrees, and far more than any rounding error
	around := func(middle, reach, limit float64) stretch {
		from, to := middle-reach-margin, middle+reach+margin
		if from > limit || to < -limit {
			return stretch{1, 0}
		}
		return stretch{gridLine(max(from, -limit), limit), gridLine(min(to, limit), limit)}
	}
	s.angles = angles()
	s.origin = s.angles.spotOf(s.center)
	s.rows = around(s.center.Latitude, s.latitudeReach(), MaxLatitude)
	if reach > 179 {
		s.columns = [2]stretch{{0, gridSize}, {1, 0}}
		return
	}
	longitude := s.center.Longitude
	s.columns[0] = around(longitude, reach, MaxLongitude)
	s.columns[1] = around(longitude-math.Copysign(360, longitude), reach, MaxLongitude)
}

// Near returns the point of a score from [Shape.AppendBands], and false if it is clearly outside s.
func (s *Shape) Near(score float64) (Point, bool) {
	hash := uint64(int64(score))
	column, row := gather(hash>>1), gather(hash)
	if !s.rows.has(row) || !s.columns[0].has(column) && !s.columns[1].has(column) {
		return Point{}, false
	}
	return Point{middle(column, MaxLongitude), middle(row, MaxLatitude)}, true
}

// Contains is the second result of [Shape.Locate]. For most points in a circle it needs no distance.
func (s *Shape) Contains(p Point) bool {
	// This is at least the haversine: no sine exceeds its angle, and no cosine changes faster than its angle.
	up, across := math.Abs(radians(p.Latitude)-s.origin.latitude), radians(p.Longitude)-s.origin.longitude
	if (up*up+s.origin.cos*(s.origin.cos+up)*across*across)/4 < s.surely {
		return true
	}
	_, inside := s.Locate(p)
	return inside
}

// Locate reports whether a point from [Shape.Near] is in s, and if so its distance from the center.
func (s *Shape) Locate(p Point) (distance float64, inside bool) {
	t := s.angles
	switch at := t.spotOf(p); {
	case s.corners != nil:
		return t.distance(s.origin, at), encloses(s.corners, p)
	case s.round:
		distance = t.distance(s.origin, at)
		return distance, distance <= s.halfWidth
	case meridianDistance(s.origin, at) > s.halfHeight || t.distance(at, spot{s.origin.longitude, at.latitude, at.cos}) > s.halfWidth:
		return 0, false
	default:
		return t.distance(s.origin, at), true
	}
}
