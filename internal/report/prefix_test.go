package report

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/marrow/marrow/internal/testenv"
)

func TestIDsFold(t *testing.T) {
	for part, want := range map[string]string{
		"cart": "cart", "": "", "decade": "decade", "i18n": "i18n", "购物车": "购物车", "rate-limit": "rate-limit",
		"7": "*", "user_42": "user_*", "item42": "item*", "{user1}": "{user*}", "用户42": "用户*", "42_feed": "*_feed",
		"2026-12-31": "*", "10.0.0.1": "*", "ann@example.com": "*", "\x00\x01": "*", "aZ3kP9qLx2": "*",
		"5d41402abc4b2a76b9719d911017c592": "*", "s_123e4567-abcd-12d3-a456-426614174000": "s_*",
		"abcdefab-e89b-12d3-fade-abcdefabcdef": "*", "photo_12.jpg": "photo_*.jpg", strings.Repeat("x", 65): "*",
	} {
		assert.Equal(t, want, string(appendFolded(nil, part)), part)
	}
}

// prefixesOf deals the keys to two trees, as to two workers, and counts those under each prefix.
func prefixesOf(t *testing.T, separator string, depth int, keys []string) (counts map[string]int64, approximate bool) {
	trees := [2]prefixTree{{separator: separator, depth: depth}, {separator: separator, depth: depth}}
	for i, key := range keys {
		tree := &trees[i/1000%2]
		if tree.add(key, Usage{1, 100}); i%5000 == 0 {
			require.LessOrEqual(t, tree.root.inner.size()+tree.root.last.size(), maxNodes)
		}
	}
	trees[0].root.absorb(&trees[1].root)
	groups, approximate := trees[0].groups()
	require.Equal(t, Usage{int64(len(keys)), 100 * int64(len(keys))}, sum(groups))
	counts = map[string]int64{}
	for _, g := range groups {
		counts[g.Name] += g.Keys
	}
	return counts, approximate
}

func TestSeparatorAndDepth(t *testing.T) {
	keys := []string{"a::1::x::y", "a::2::x::z", "a::3", "a", "a:b"}
	counts, _ := prefixesOf(t, "::", 1, keys)
	assert.Equal(t, map[string]int64{"a::*": 3, "a": 1, "a:b": 1}, counts)
	counts, _ = prefixesOf(t, "::", 3, keys)
	assert.Equal(t, map[string]int64{"a::*::x::*": 2, "a::*": 1, "a": 1, "a:b": 1}, counts)
	counts, _ = prefixesOf(t, "", 3, keys[2:])
	assert.Equal(t, map[string]int64{"a::*": 1, "a": 1, "a:b": 1}, counts)
}

func TestManyNamesFoldExactly(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	keys := []string{"config:main"}
	for i := range 10_000 {
		keys = append(keys, "user:"+word(rng, 9)+":cart", "user:"+word(rng, 9)+":name", word(rng, 12), fmt.Sprint("user:admin:", i))
	}
	counts, approximate := prefixesOf(t, ":", 3, keys)
	assert.Equal(t, map[string]int64{"config:main": 1, "user:*:cart": 10_000, "user:*:name": 10_000, "user:admin:*": 10_000, "*": 10_000}, counts)
	assert.False(t, approximate)
}

func TestAPrefixThatWasOnceFoldedIsApproximate(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	keys := []string{"late:0"}
	for range 5000 {
		keys = append(keys, word(rng, 9)+":0")
	}
	for i := range 500 {
		keys = append(keys, fmt.Sprint("late:", i+1))
	}
	counts, approximate := prefixesOf(t, ":", 3, keys)
	assert.Equal(t, map[string]int64{"late:*": 500, "*:*": 5001}, counts)
	assert.True(t, approximate)
}

// Unless it says otherwise, the tree counts each key under the most specific prefix that it lists.
func TestPrefixesAgainstAModel(t *testing.T) {
	testenv.SkipIfShort(t)
	for seed, widths := range [][]int{{5, 5, 5}, {100, 3}, {3, 5000, 2}, {60, 60, 60}, {2000, 2000}} {
		rng := rand.New(rand.NewPCG(uint64(seed), 1))
		keys := make([]string, 4000)
		if seed == 3 {
			keys = make([]string, 3*maxNodes) // enough to fill the trees
		}
		for i := range keys {
			for _, width := range widths {
				n := int(float64(width) * rng.Float64() * rng.Float64())
				keys[i] += string([]rune{'g' + rune(n%20), 'g' + rune(n/20%20), 'g' + rune(n/400), ':'})
			}
		}
		counts, approximate := prefixesOf(t, ":", 4, keys)
		if approximate {
			assert.Greater(t, seed, 1, "few names are never approximate")
			continue
		}
		starts, want := map[string]bool{}, map[string]int64{}
		for name := range counts {
			for i := range name {
				starts[name[:i+1]] = true
			}
		}
		for _, key := range keys {
			var prefix string
			for part := range strings.SplitAfterSeq(key, ":") {
				if part != "" && !starts[prefix+part] {
					part = "*:"
				}
				prefix += part
			}
			want[prefix]++
		}
		assert.Equal(t, want, counts, widths)
	}
}
