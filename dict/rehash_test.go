package dict

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestAResizeReusesPages(t *testing.T) {
	table, model := newIntTable(goodHash), map[int]bool{}
	add := func() {
		model[table.Len()+1] = true
		table.add(table.Len() + 1)
	}
	for !table.Rehashing() || len(table.main.pages) < 10 {
		add()
	}
	old := map[*bucket[int]]bool{}
	for _, page := range table.main.pages {
		old[&page[0]] = true
	}
	peak := 0
	for table.Rehashing() {
		peak = max(peak, table.MemoryUsage())
		add()
	}
	table.check(t, model)

	reused := 0
	for _, page := range table.main.pages {
		if old[&page[0]] {
			reused++
		}
	}
	assert.GreaterOrEqual(t, reused, len(old)-3)
	assert.LessOrEqual(t, peak, table.MemoryUsage()+2*pageBytes[int](pageLen))
}
