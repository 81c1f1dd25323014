package pattern_test

import (
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/marrow/marrow/store/script/internal/pattern"
)

type budget int

func (b *budget) Work(steps int) {
	if *b -= budget(steps); *b < 0 {
		panic("spent")
	}
}

func TestMatchesAsRegexpDoes(t *testing.T) {
	classes := [][2]string{{"a", "a"}, {"b", "b"}, {".", "."}, {"%d", `\d`}, {"%A", `[^a-z]`}, {"[a1]", "[a1]"}, {"[^%.b-c]", `[^.b-c]`}, {"%.", `\.`}}
	repeats := [][2]string{{"", ""}, {"?", "?"}, {"*", "*"}, {"+", "+"}, {"-", "*?"}}
	rng := rand.New(rand.NewPCG(1, 2))
	for range 3000 {
		var texts [2]string // the pattern, and the same as a regexp
		for range 1 + rng.IntN(4) {
			class, repeat, captured := classes[rng.IntN(len(classes))], repeats[rng.IntN(len(repeats))], rng.IntN(2)
			for i := range texts {
				texts[i] += "("[:captured] + class[i] + repeat[i] + ")"[:captured]
			}
		}
		subject, anchor := make([]byte, rng.IntN(10)), "$"[:rng.IntN(2)]
		for i := range subject {
			subject[i] = "aab1."[rng.IntN(5)]
		}

		var m pattern.Matcher
		m.Reset(string(subject), texts[0]+anchor, new(budget(1<<20)))
		whole, found, err := m.Find(0, false)
		require.NoError(t, err)
		var got []int
		if found {
			for _, span := range append([]pattern.Span{whole}, m.Captures()...) {
				got = append(got, span.Start, span.End)
			}
		}
		require.Equal(t, regexp.MustCompile(texts[1]+anchor).FindSubmatchIndex(subject), got, "%q on %q", texts[0]+anchor, subject)
	}
}

func TestThePacerEndsAnExponentialMatch(t *testing.T) {
	var m pattern.Matcher
	m.Reset(strings.Repeat("a", 100), strings.Repeat("a*", 50)+"b", new(budget(1e5)))
	assert.PanicsWithValue(t, "spent", func() { _, _, _ = m.Find(0, false) })
}
