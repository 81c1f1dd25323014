package command

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestBinsMeetEndToEnd(t *testing.T) {
	for bin := range histogramBins - 1 {
		require.Equal(t, bin, binOf(binEnd(bin)-1))
		require.Equal(t, bin+1, binOf(binEnd(bin)))
	}
	assert.Equal(t, histogramBins-1, binOf(math.MaxInt64))
}

func TestPercentilesAreAtMostAnEighthTooHigh(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	var h histogram
	times := make([]time.Duration, 1000)
	for i := range times {
		times[i] = time.Duration(256 * math.Exp2(rng.Float64()*25))
		h[binOf(times[i])]++
	}
	slices.Sort(times)
	for i, exact := range times {
		got := h.percentile(float64(i+1) / 10)
		require.True(t, exact < got && got <= exact+exact/8+1, "%v for %v", got, exact)
	}
}
