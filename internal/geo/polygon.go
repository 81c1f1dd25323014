package geo

import "math"

// Polygon returns the points inside straight lines between some valid points, on a flat map
// that ends at the date line. Distances are from the mean of those points on the sphere. It keeps the slice.
func Polygon(corners []Point) Shape {
	var x, y, z float64
	low, high := corners[0], corners[0]
	for _, p := range corners {
		lon, lat := radians(p.Longitude), radians(p.Latitude)
		x, y, z = x+float64(math.Cos(lat)*math.Cos(lon)), y+float64(math.Cos(lat)*math.Sin(lon)), z+math.Sin(lat)
		low = Point{min(low.Longitude, p.Longitude), min(low.Latitude, p.Latitude)}
		high = Point{max(high.Longitude, p.Longitude), max(high.Latitude, p.Latitude)}
	}
	mean := Point{degrees(math.Atan2(y, x)), degrees(math.Atan2(z, math.Hypot(x, y)))}
	return Shape{
		center:     Point{(low.Longitude + high.Longitude) / 2, (low.Latitude + high.Latitude) / 2},
		halfWidth:  radians(high.Longitude-low.Longitude) * earthRadius / 2,
		halfHeight: radians(high.Latitude-low.Latitude) * earthRadius / 2,
		origin:     angles().spotOf(mean),
		angles:     angles(),
		corners:    corners,
		rows:       stretch{gridLine(low.Latitude, MaxLatitude), gridLine(high.Latitude, MaxLatitude)},
		columns:    [2]stretch{{gridLine(low.Longitude, MaxLongitude), gridLine(high.Longitude, MaxLongitude)}, {1, 0}},
	}
}

// encloses reports whether a line due east from p crosses an odd number of sides.
func encloses(corners []Point, p Point) (odd bool) {
	a := corners[len(corners)-1]
	for _, b := range corners {
		if (a.Latitude > p.Latitude) != (b.Latitude > p.Latitude) {
			crossing := b.Longitude + (a.Longitude-b.Longitude)*(p.Latitude-b.Latitude)/(a.Latitude-b.Latitude)
			odd = odd != (p.Longitude < crossing)
		}
		a = b
	}
	return odd
}
