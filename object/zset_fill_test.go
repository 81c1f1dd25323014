package object_test

import (
	"math"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/marrow/marrow/object"
	"github.com/marrow/marrow/skiplist"
)

func TestFillOfASkiplistSurvivesBadMembers(t *testing.T) {
	cfg := object.DefaultConfig()
	cfg.ZSetMaxListpackEntries = 1
	a, b := object.Z{Score: 1, Member: "a"}, object.Z{Score: 2, Member: "b"}
	for name, members := range map[string][]object.Z{
		"repeat": {{Score: 0, Member: "a"}, a, b},
		"NaN":    {a, {Score: math.NaN(), Member: "c"}, b},
	} {
		z := object.NewZSet(cfg)
		z.Fill(members)
		require.Equal(t, []object.Z{a, b}, z.AppendRange(nil, skiplist.Range{}), name)
	}
}
