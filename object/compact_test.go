package object_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/marrow/marrow/object"
)

// The large encodings are tested through the store, which keeps the small ones as bare bytes.
func TestCompactKeepsSmallEncodings(t *testing.T) {
	cfg := object.DefaultConfig()
	ints, members, emptied, hash, zset := object.NewSet(cfg), object.NewSet(cfg), object.NewSet(cfg), object.NewHash(cfg), object.NewZSet(cfg)
	ints.Add("1")
	members.Add("a")
	emptied.Add("a")
	emptied.Remove("a")
	hash.Set("f", "v")
	_, _ = zset.Add("a", 1)
	roomy := object.NewRawString("text", 4000)
	_ = roomy.Resize(4)
	for _, v := range []object.Value{ints, members, emptied, hash, zset, roomy, object.NewString("7"), new(object.List), new(object.Set), object.NewStream(cfg)} {
		encoding, length, size := v.Encoding(), v.Len(), v.MemoryUsage()
		for range object.Compact(v) {
			assert.Equal(t, length, v.Len())
		}
		assert.Equal(t, encoding, v.Encoding())
		assert.LessOrEqual(t, v.MemoryUsage(), size)
	}
	assert.Equal(t, "text", roomy.String())
	assert.Less(t, roomy.MemoryUsage(), 200)
}
