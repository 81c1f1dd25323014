package num

import (
	"math"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"

	"github.com/redis/go-redis/v9"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/marrow/marrow/internal/testenv"
)

// oddTexts lie on the edges of the grammar and of both float formats.
var oddTexts = []string{
	"", " ", ".", "-", "+", "-.", "e5", "1e", "1e+", "1e+-1", "1..", "1.2.3", "+-1", " 1", "1 ", "1\x00", "1_0", "1,5",
	"0", "-0", "+0", "007", ".5", "+.5", "5.", "5.e1", "1E3", "0e999999999999", "0.000",
	"inf", "+inf", "-Infinity", "INF", "infin", "nan", "-NaN", "nan(1)",
	"0x", "0x.", "0x10", "-0X1.8", "0x.8p1", "0x1p", "0x1e3", "0x1_0", "0x0p99999", "0xg", "1p3",
	"5e-324", "1e-400", "1e400", "1.7976931348623157e308", "1e309", "2e308", "0.2e309", "0.1e310", "2e-324", "1e-342", "10e-343",
	"1234567890123456789e308", "12345678901234567890e290", "0001234567890123456789e308", "1.234567890123456789e-330",
	"1e4932", "1.18973149535723176502e4932", "1.18973149535723176509e4932", "1e5000", "1e99999999999999999999",
	"1e-4940", "1.9e-4951", "1.8e-4951", "1e-5000", "0x1p16383", "0x1p16384", "0x1p-16445", "0x1p-16446",
	"9223372036854775807", "-9223372036854775808", "18446744073709551617", "999999999999999", "0.000000000000000005",
	"0." + strings.Repeat("3", maxTextLen-2), "0." + strings.Repeat("3", maxTextLen-1),
	"0." + strings.Repeat("0", 5000) + "1e5001",
}

// randomFloat draws finite numbers of every length and magnitude, favouring those that people type.
func randomFloat(r *rand.Rand) float64 {
	digits := r.Int64N(int64(math.Pow10(1+r.IntN(17)))) * (1 - 2*r.Int64N(2))
	exponent := r.IntN(40) - 25
	switch r.IntN(8) {
	case 0:
		exponent = r.IntN(610) - 320
	case 1, 2:
		exponent = 0
	}
	f, _ := strconv.ParseFloat(strconv.FormatInt(digits, 10)+"e"+strconv.Itoa(exponent), 64)
	return f
}

// randomText draws near misses of the number grammar.
func randomText(r *rand.Rand) string {
	parts := []string{"0", "1", "5", "97", ".", ".", "e", "E", "-", "+", "0x", "p", "f", "_", " ", "inf"}
	var s strings.Builder
	for range 1 + r.IntN(5) {
		s.WriteString(parts[r.IntN(len(parts))])
	}
	return s.String()
}

func TestAppendScore(t *testing.T) {
	for want, f := range map[string]float64{
		"0": 0, "-0": math.Copysign(0, -1), "inf": math.Inf(1), "-inf": math.Inf(-1), "nan": math.NaN(),
		"-12": -12, "1.5": 1.5, "-0.25": -0.25, "4611686018427387904": 1 << 62, "4611686018427389000": 1<<62 + 1024,
		"5e+18": 5e18, "0.000001": 1e-6, "1e-7": 1e-7, "1.2345e-4": 1.2345e-4, "0.0012345": 1.2345e-3,
		"1.23451234567e+4": 12345.1234567, "1234.1234567": 1234.1234567, "5e-324": 5e-324,
		"-1.7976931348623157e+308": -math.MaxFloat64,
	} {
		assert.Equal(t, "x"+want, string(AppendScore([]byte("x"), f)))
	}
}

func TestScoresDoNotAllocate(t *testing.T) {
	buf := make([]byte, 0, MaxScoreLen)
	for _, s := range []string{"12", "1.5", "-1.2345678901234567e-100", "inf"} {
		assert.Zero(t, testing.AllocsPerRun(10, func() {
			f, _ := ParseScore(s)
			AppendScore(buf, f)
		}), s)
	}
}

// redisScores returns how Redis prints each text as a score, or "" where it refuses it.
func redisScores(t *testing.T, texts []string) []string {
	ctx, pipe := t.Context(), testenv.Redis(t).Pipeline()
	replies := make([]*redis.Cmd, len(texts))
	for i, s := range texts {
		replies[i] = pipe.Do(ctx, "ZINCRBY", i, s, "m")
	}
	_, _ = pipe.Exec(ctx) // each reply has its own error
	printed := make([]string, len(texts))
	for i, reply := range replies {
		var err error
		if printed[i], err = reply.Text(); err != nil {
			require.ErrorContains(t, err, "not a valid float")
		}
	}
	return printed
}

func TestScoresAgainstRedis(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	texts := append([]string(nil), oddTexts...)
	for range 5000 {
		texts = append(texts, randomText(r), strconv.FormatFloat(randomFloat(r), "efg"[r.IntN(3)], -1, 64))
	}
	otherDigits := 0
	for i, want := range redisScores(t, texts) {
		f, ok := ParseScore(texts[i])
		require.Equal(t, want != "", ok, "%q", texts[i])
		if got := string(AppendScore(nil, f)); ok && got != want {
			wantValue, err := strconv.ParseFloat(want, 64)
			require.NoError(t, err)
			require.Equal(t, wantValue, f, "%q", texts[i])
			require.GreaterOrEqual(t, len(strings.Trim(want, "-0.")), 16, "%s is %s in Redis", got, want)
			otherDigits++
		}
	}
	assert.Less(t, otherDigits, len(texts)/200)
}

func FuzzScore(f *testing.F) {
	for _, s := range oddTexts {
		f.Add(s)
	}
	f.Fuzz(func(t *testing.T, s string) {
		score, ok := ParseScore(s)
		if !ok {
			return
		}
		if want, err := strconv.ParseFloat(s, 64); err == nil {
			require.Equal(t, math.Float64bits(want), math.Float64bits(score))
		}
		text := AppendScore(nil, score)
		require.LessOrEqual(t, len(text), MaxScoreLen)
		again, ok := ParseScore(string(text))
		require.True(t, ok)
		require.Equal(t, math.Float64bits(score), math.Float64bits(again))
	})
}

func BenchmarkScore(b *testing.B) {
	for _, s := range []string{"1234567", "1234.5", "0.12345678901234568"} {
		f, _ := ParseScore(s)
		b.Run("Parse/"+s, func(b *testing.B) {
			for b.Loop() {
				ParseScore(s)
			}
		})
		b.Run("Append/"+s, func(b *testing.B) {
			buf := make([]byte, 0, MaxScoreLen)
			for b.Loop() {
				AppendScore(buf, f)
			}
		})
	}
}

func TestParseScoreOutOfRange(t *testing.T) {
	for _, s := range []string{"1e309", "1e400", "-0x1p1024", "1e-343", "1e-400", "0x1p-1080"} {
		_, ok := ParseScore(s)
		assert.False(t, ok, s)
	}
	for s, want := range map[string]float64{"2e308": math.Inf(1), "-10e308": math.Inf(-1), "2e-324": 0} {
		got, ok := ParseScore(s)
		assert.True(t, ok, s)
		assert.Equal(t, want, got, s)
	}
}

func TestParseBoundAgainstRedis(t *testing.T) {
	ctx, pipe, r := t.Context(), testenv.Redis(t).Pipeline(), rand.New(rand.NewPCG(4, 4))
	scores := []float64{math.Inf(-1), -1, 0, 0.5, 1, 5, 16, 97, math.Inf(1)}
	for _, score := range scores {
		pipe.ZAdd(ctx, "z", redis.Z{Score: score, Member: score})
	}
	texts := append([]string{"\t1", "\x00", " \x00", " 0x10", "(1"}, oddTexts...)
	for range 1000 {
		texts = append(texts, randomText(r))
	}
	counts := map[string]*redis.IntCmd{}
	for _, s := range texts {
		counts[s], counts["("+s] = pipe.ZCount(ctx, "z", s, "inf"), pipe.ZCount(ctx, "z", "("+s, "inf")
	}
	_, _ = pipe.Exec(ctx) // each reply has its own error
	for s, count := range counts {
		low, exclusive, ok := ParseBound(s)
		require.Equal(t, count.Err() == nil, ok, "%q", s)
		var within int64
		for _, score := range scores {
			if ok && (score > low || score == low && !exclusive) {
				within++
			}
		}
		require.Equal(t, count.Val(), within, "%q", s)
	}
}
