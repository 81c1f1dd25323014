package geo

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestKnownPoints(t *testing.T) {
	palermo, catania := Point{13.361389, 38.115556}, Point{15.087269, 37.502669}
	require.Equal(t, 3479099956230698.0, palermo.Score())
	require.Equal(t, 13510798882111488.0, Point{MaxLongitude, MaxLatitude}.Score())
	require.Equal(t, Point{13.361389338970184, 38.1155563954963}, At(palermo.Score()))
	require.Equal(t, "sqc8b49rny0", At(palermo.Score()).Geohash())
	require.InDelta(t, 166274.1516, Distance(At(palermo.Score()), At(catania.Score())), 5e-5)
	for _, score := range []float64{-1, 1.5, 1e19, 1e300, math.Inf(1), math.Inf(-1)} {
		require.True(t, At(score).Valid(), score)
	}
	require.False(t, Point{math.NaN(), 0}.Valid())
}

func TestTrigonometryAgreesWithPackageMath(t *testing.T) {
	rng, table := rand.New(rand.NewPCG(1, 0)), angles()
	for range 10000 {
		x := rng.Float64() / float64(int(1)<<rng.IntN(20))
		require.InDelta(t, math.Sin(x*math.Pi), table.sin(x*math.Pi), 3e-16)
		require.InDelta(t, math.Cos(x*math.Pi), table.cos(x*math.Pi), 3e-16)
		require.InEpsilon(t, math.Asin(x), table.asin(x), 1e-13)
	}
	require.InDelta(t, math.Pi*earthRadius, Distance(Point{-180, 0}, Point{0, 0}), 1e-6)
}

// near returns a valid point up to so many degrees from p. It often lies on an edge of the map.
func near(rng *rand.Rand, p Point, reach float64) Point {
	longitude := p.Longitude + reach*(2*rng.Float64()-1)/math.Cos(radians(p.Latitude))
	if rng.IntN(8) > 0 {
		longitude = math.Remainder(longitude, 360)
	}
	latitude := p.Latitude + reach*(2*rng.Float64()-1)
	return Point{min(max(longitude, -180), 180), min(max(latitude, -MaxLatitude), MaxLatitude)}
}

func TestSearchMatchesBruteForce(t *testing.T) {
	rng := rand.New(rand.NewPCG(2, 0))
	size := func() float64 { return []float64{0, math.Inf(1), math.Exp(rng.Float64()*20 - 2)}[min(rng.IntN(40), 2)] }
	hits := 0
	for range 10000 {
		width, height, round := size(), size(), rng.IntN(2) == 0
		reach := min(degrees(width/earthRadius), 360) + 1e-5
		landmark := Point{[]float64{-180, 0, 180, 77}[rng.IntN(4)], []float64{-MaxLatitude, 0, 65, 79, MaxLatitude}[rng.IntN(5)]}
		center := near(rng, landmark, reach)
		shape := Box(center, width, height)
		if round {
			shape = Circle(center, width)
		}
		var ranges [][2]float64
		for _, band := range shape.AppendBands(nil) {
			low, high := band[0], band[1]
			ranges = append(ranges, [2]float64{low, high})
		}
		require.LessOrEqual(t, len(ranges), 64)

		for range 50 {
			score := near(rng, center, reach*1.5).Score()
			p, want, got := At(score), 0, 0
			if round && Distance(center, p) <= width ||
				!round && Distance(center, Point{center.Longitude, p.Latitude}) <= height/2 && Distance(p, Point{center.Longitude, p.Latitude}) <= width/2 {
				want = 1
			}
			for _, r := range ranges {
				if r[0] <= score && score < r[1] {
					p, near := shape.Near(score)
					if _, inside := shape.Locate(p); near && shape.Contains(p) != inside {
						t.Fatalf("Contains and Locate differ on %v", p)
					} else if near && inside {
						got++
					}
				}
			}
			if hits += got; got != want {
				t.Fatalf("%+v found %v %d times, want %d", shape, p, got, want)
			}
		}
	}
	require.Greater(t, hits, 50000)
}
