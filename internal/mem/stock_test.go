package mem

import (
	"math/rand/v2"
	"testing"
	"unsafe"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestAStockHandsOutEachObjectOnce(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var s Stock
	taken := map[Ptr]bool{}
	for step := range 20_000 {
		held := int64(stockFrom) << (step / 2000 % 5 * 3) / 2 // it rises, and falls at once
		s.Fit(held)
		require.LessOrEqual(t, int64(s.MemoryUsage()), held/heldPerStock)
		size := Size(1 + random.IntN(2*largestStocked))
		b := s.Take(size)
		require.Len(t, b, size)
		require.False(t, taken[Base(b)])
		if taken[Base(b)] = random.IntN(4) > 0; !taken[Base(b)] {
			s.Give(Base(b), size)
		}
		inHand := 0
		for _, sh := range s.shelves {
			inHand += len(sh.left) * sh.size
		}
		require.LessOrEqual(t, inHand, s.MemoryUsage())
	}
}

func TestAStockOfEverySizeIsKept(t *testing.T) {
	var s Stock
	for size := minBlock; size <= largestStocked; size = Size(size + 1) {
		s.Fit(stockFrom)
		s.Take(size)
	}
	s.Fit(stockFrom)
	assert.NotZero(t, s.MemoryUsage())
}

func TestEachRegionOfADepotHasFewSpans(t *testing.T) {
	const each, size = 1000, 64
	var (
		d     Depot
		spans [1 << regionBits]map[uintptr]bool
		kept  [][]byte
	)
	for i := range each * len(spans) {
		region := i % len(spans)
		b := d.Take(uint64(region)<<(64-regionBits), size, 16*DepotFrom)
		if kept = append(kept, b); spans[region] == nil {
			spans[region] = map[uintptr]bool{}
		}
		spans[region][uintptr(unsafe.Pointer(&b[0]))/pageSize] = true
	}
	total := 0
	for _, used := range spans {
		total += len(used)
	}
	assert.Less(t, total, len(kept)/8, "one by one, it would be about half")
	assert.False(t, d.Outweighs(16*DepotFrom))
	assert.True(t, d.Outweighs(DepotFrom/8))
}
