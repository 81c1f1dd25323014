package rdb_test

import (
	"os"
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/marrow/marrow/object"
	"github.com/marrow/marrow/rdb"
)

// The file has version 1 of both filters, with the items 0 to 99. It must load in every release, so never write it again.
func TestFiltersOfVersion1StillLoad(t *testing.T) {
	entries := must(read(must(os.ReadFile("testdata/filters-v1.rdb")), rdb.ReadOptions{}))
	require.Len(t, entries, 2)
	for i := range 100 {
		assert.True(t, entries[0].Value.(*object.Bloom).Contains(strconv.Itoa(i)))
		assert.True(t, entries[1].Value.(*object.Cuckoo).Contains(strconv.Itoa(i)))
	}
	assert.False(t, entries[0].Value.(*object.Bloom).Contains("absent"))
	assert.False(t, entries[1].Value.(*object.Cuckoo).Contains("absent"))
}
