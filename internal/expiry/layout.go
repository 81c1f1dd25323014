package expiry

import (
	"cmp"
	"slices"
)

// Region is the hash positions [From, To), and a time before which none of their keys expires.
type Region struct {
	From, To uint64
	Soonest  int64
}

// Layout returns the regions in order of position, for drawing.
func (x *Index) Layout() []Region {
	regions := make([]Region, len(x.regions))
	for i, soonest := range x.regions {
		from, to := x.span(i)
		regions[i] = Region{from, to, soonest}
	}
	slices.SortFunc(regions, func(a, b Region) int { return cmp.Compare(a.From, b.From) })
	return regions
}
