package glob

import (
	"math/rand/v2"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/redis/go-redis/v9"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/marrow/marrow/internal/testenv"
)

var cases = []struct{ pattern, match, miss string }{
	{"", "", "a"},
	{"*", "a", ""},
	{"h?llo", "hello", "hllo"},
	{"??", "é", "e"},
	{"a*b*c", "abxbc", "abcx"},
	{"a**", "a", "A"},
	{"[a-cx]", "b", "d"},
	{"[c-a]", "b", "-"},
	{"[^a]", "b", "a"},
	{"[!a]", "!", "b"},
	{"[^]", "x", "xx"},
	{"[ab", "b", "["},
	{"[a-]x", "^", "-x"},
	{`[\]]`, "]", `\`},
	{`\*`, "*", "a"},
	{`a\`, `a\`, "a"},
	{"[a-\xff]", "1", "b"},
}

func TestMatch(t *testing.T) {
	for _, c := range cases {
		assert.True(t, Match(c.pattern, c.match), "%q on %q", c.pattern, c.match)
		assert.False(t, Match(c.pattern, c.miss), "%q on %q", c.pattern, c.miss)
		assert.Zero(t, testing.AllocsPerRun(1, func() { Match(c.pattern, c.match) }))
	}
}

func TestManyStars(t *testing.T) {
	pattern, s := strings.Repeat("a**", 1000)+"b", strings.Repeat("a", 200_000)
	assert.False(t, Match(pattern, s))
	assert.True(t, Match(pattern, s+"b"))
	assert.True(t, Match(pattern+"*", s+"b"))
	assert.False(t, Match("*"+pattern, s+"b"), "Redis gives up here")
}

func TestAgainstRedis(t *testing.T) {
	ctx, pipe, r := t.Context(), testenv.Redis(t).Pipeline(), rand.New(rand.NewPCG(1, 1))
	alphabet := "aabc**?[[]]^--\\\x00"
	if runtime.GOARCH == "amd64" {
		alphabet += "\xe9" // elsewhere C's char may be unsigned
	}
	random := func(maxLen int) string {
		b := make([]byte, r.IntN(maxLen+1))
		for i := range b {
			b[i] = alphabet[r.IntN(len(alphabet))]
		}
		return string(b)
	}
	var keys []string
	for range 500 {
		key := random(5)
		keys = append(keys, key)
		pipe.Set(ctx, key, "", 0)
	}
	slices.Sort(keys)
	keys = slices.Compact(keys)
	replies := map[string]*redis.StringSliceCmd{}
	for range 10_000 {
		if pattern := random(8); replies[pattern] == nil {
			replies[pattern] = pipe.Keys(ctx, pattern)
		}
	}
	_, err := pipe.Exec(ctx)
	require.NoError(t, err)
	for pattern, reply := range replies {
		var got []string
		for _, key := range keys {
			if pattern == "*" || Match(pattern, key) { // KEYS does not try that pattern
				got = append(got, key)
			}
		}
		require.Equal(t, slices.Sorted(slices.Values(reply.Val())), got, "%q", pattern)
	}
}

// matchEveryWay tracks all the prefixes of s that the pattern so far can match.
func matchEveryWay(pattern, s string) bool {
	reached := make([]bool, len(s)+1)
	reached[0] = true
	for pattern != "" {
		next, width := make([]bool, len(s)+1), 1
		for i := range next {
			if pattern[0] == '*' {
				next[i] = reached[i] || i > 0 && next[i-1]
			} else if i > 0 {
				width, next[i] = matchItem(pattern, s[i-1])
				next[i] = next[i] && reached[i-1]
			}
		}
		reached, pattern = next, pattern[width:]
	}
	return reached[len(s)]
}

func FuzzMatch(f *testing.F) {
	for _, c := range cases {
		f.Add(c.pattern, c.match)
		f.Add(c.pattern, c.miss)
	}
	f.Fuzz(func(t *testing.T, pattern, s string) {
		s += "a" // the empty string has its own rule
		require.Equal(t, matchEveryWay(pattern, s), Match(pattern, s))
	})
}

func BenchmarkMatch(b *testing.B) {
	for _, pattern := range []string{"user:*", "*:name", "user:[0-9]*:n?me"} {
		b.Run(pattern, func(b *testing.B) {
			for b.Loop() {
				Match(pattern, "user:1234567:name")
			}
		})
	}
}
