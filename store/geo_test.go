package store_test

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/marrow/marrow/object"
	"github.com/marrow/marrow/store"
)

// scatter returns places around the date line, the poles and the middle of the map.
func scatter(rng *rand.Rand, n int) []store.GeoLocation {
	places := make([]store.GeoLocation, n)
	for i := range places {
		spread := math.Pow(10, 3*rng.Float64()-1)
		places[i] = store.GeoLocation{
			Name:      keyN(i),
			Longitude: math.Remainder(180*float64(rng.IntN(2))+spread*rng.NormFloat64(), 360),
			Latitude:  max(-85.05, min(85.05, 84*float64(rng.IntN(3)-1)+spread*rng.NormFloat64()/4)),
		}
	}
	return places
}

// chordKm measures through the straight line between two points, unlike the store.
func chordKm(lon1, lat1, lon2, lat2 float64) float64 {
	var squares float64
	point := func(lon, lat float64) [3]float64 {
		lon, lat = lon*math.Pi/180, lat*math.Pi/180
		return [3]float64{math.Cos(lat) * math.Cos(lon), math.Cos(lat) * math.Sin(lon), math.Sin(lat)}
	}
	p, q := point(lon1, lat1), point(lon2, lat2)
	for i := range p {
		squares += (p[i] - q[i]) * (p[i] - q[i])
	}
	return 2 * 6372.797560856 * math.Asin(min(math.Sqrt(squares)/2, 1))
}

func TestGeoSearchMatchesBruteForce(t *testing.T) {
	db, rng := open(t, store.Options{}), rand.New(rand.NewPCG(1, 0))
	places := scatter(rng, 600)
	must(db.GeoAdd("k", places...))
	for i := range places {
		p := must(db.GeoPos("k", places[i].Name))[0].Value
		places[i].Longitude, places[i].Latitude = p.Longitude, p.Latitude
	}
	for i, at := range scatter(rng, 300) {
		size := func() float64 { return math.Pow(10, 4.4*rng.Float64()) }
		q := store.GeoSearchQuery{Longitude: at.Longitude, Latitude: at.Latitude, Sort: store.Ascending, Count: int64(rng.IntN(2) * 7)}
		inside := func(p store.GeoLocation) bool { return p.Dist <= q.Radius }
		if q.Radius = size(); i%2 == 0 {
			q.Radius, q.BoxWidth, q.BoxHeight = 0, size(), size()
			inside = func(p store.GeoLocation) bool {
				return chordKm(0, at.Latitude, 0, p.Latitude) <= q.BoxHeight/2 &&
					chordKm(at.Longitude, p.Latitude, p.Longitude, p.Latitude) <= q.BoxWidth/2
			}
		}
		var want []store.GeoLocation
		for _, p := range places {
			if p.Dist = chordKm(at.Longitude, at.Latitude, p.Longitude, p.Latitude); inside(p) {
				want = append(want, p)
			}
		}
		slices.SortFunc(want, func(a, b store.GeoLocation) int { return cmp.Compare(a.Dist, b.Dist) })
		if q.Count > 0 {
			want = want[:min(len(want), int(q.Count))]
		}
		require.True(t, slices.EqualFunc(want, must(db.GeoSearchLocation("k", q)), func(a, b store.GeoLocation) bool {
			return a.Name == b.Name && math.Abs(a.Dist-b.Dist) < 1e-6
		}), "%+v", q)
	}
}

func TestStoredDistancesHaveRedisDigits(t *testing.T) {
	w := newTwin(t, 2, object.DefaultConfig())
	places, call := scatter(w.rng, 2000), []any{"GEOADD", "k"}
	for _, p := range places {
		call = append(call, p.Longitude, p.Latitude, p.Name)
	}
	w.is(w.db.GeoAdd("k", places...)).like(call...)
	q := store.GeoSearchQuery{Longitude: 13.5, Latitude: 38.1, Radius: 30000}
	w.is(w.db.GeoSearchStore("k", "d", store.GeoSearchStoreQuery{GeoSearchQuery: q, StoreDist: true})).
		like("GEOSEARCHSTORE", "d", "k", "FROMLONLAT", 13.5, 38.1, "BYRADIUS", 30000, "km", "STOREDIST")
	exact := 0
	for _, want := range must(w.redis.ZRangeWithScores(t.Context(), "d", 0, -1).Result()) {
		got := must(w.db.ZScore("d", want.Member.(string)))
		if require.InEpsilon(t, want.Score, got, 1e-14); got == want.Score {
			exact++
		}
	}
	t.Logf("%d of %d distances have every digit", exact, len(places))
	require.Greater(t, exact, len(places)*98/100)
}

func TestGeoArguments(t *testing.T) {
	db := open(t, store.Options{})
	require.ErrorIs(t, errOf(db.GeoAdd("k", store.GeoLocation{}, store.GeoLocation{Latitude: 86})), store.ErrGeoRange)
	require.Zero(t, must(db.DBSize()))
	must(db.GeoAdd("k", store.GeoLocation{Name: "edge", Longitude: 180}))
	for _, q := range []store.GeoSearchQuery{
		{Longitude: math.NaN()}, {Radius: -1}, {BoxHeight: math.NaN()}, {Radius: 1, BoxWidth: 1},
		{Unit: "yd"}, {Sort: "up"}, {Count: -1}, {CountAny: true},
	} {
		require.ErrorIs(t, errOf(db.GeoSearch("k", q)), store.ErrInvalidArgument, "%+v", q)
	}
	require.ErrorIs(t, errOf(db.GeoSearch("k", store.GeoSearchQuery{Member: store.Some("")})), store.ErrNotFound)
	require.Equal(t, []string{"edge"}, must(db.GeoSearch("k", store.GeoSearchQuery{Longitude: -179.999, Radius: 1})))
}

func TestGeoSearchInAPolygon(t *testing.T) {
	db := open(t, store.Options{})
	must(db.GeoAdd("k", store.GeoLocation{Name: "arm", Longitude: 1, Latitude: 70}, store.GeoLocation{Name: "foot", Longitude: 160, Latitude: 1},
		store.GeoLocation{Name: "notch", Longitude: 50, Latitude: 50}, store.GeoLocation{Name: "west", Longitude: -1, Latitude: 1}))
	var q store.GeoSearchQuery
	for _, p := range [][2]float64{{0, 0}, {170, 0}, {170, 2}, {2, 2}, {2, 85}, {0, 85}} {
		q.Polygon = append(q.Polygon, store.GeoPos{Longitude: p[0], Latitude: p[1]})
	}
	require.ElementsMatch(t, []string{"arm", "foot"}, must(db.GeoSearch("k", q)))
	q.Polygon[0].Latitude = -90
	require.ErrorIs(t, errOf(db.GeoSearch("k", q)), store.ErrGeoRange)
	q.Polygon = q.Polygon[1:3]
	require.ErrorIs(t, errOf(db.GeoSearch("k", q)), store.ErrInvalidArgument)
}
