package num

import (
	"math"
	"math/big"
	"math/rand/v2"
	"runtime"
	"strconv"
	"strings"
	"testing"

	"github.com/redis/go-redis/v9"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/marrow/marrow/internal/testenv"
)

func TestAppendSum(t *testing.T) {
	for _, c := range []struct {
		stored string
		delta  float64
		text   string
		value  float64
		err    error
	}{
		{"0.1", 0.2, "0.3", 0.3, nil},
		{"1000", 0.1, "1000.09999999999999998", 1000.1, nil},
		{"0", 1e30, "1000000000000000000024696061952", 1e30, nil},
		{"0", -1e-20, "0", 0, nil},
		{"0", -6e-18, "-0.00000000000000001", -1e-17, nil},
		{"0x10", -20, "-4", -4, nil},
		{"9223372036854775807", 2, "9223372036854775809", 1 << 63, nil},
		{"ten", 1, "", 0, ErrNotFloat},
		{"1e5000", 1, "", 0, ErrNotFloat},
		{"inf", 1, "", 0, ErrNotFinite},
		{"1", math.NaN(), "", 0, ErrNotFinite},
		{"1", math.Inf(-1), "", 0, ErrNotFinite},
	} {
		text, err := AppendSum(nil, c.stored, FloatOf(c.delta))
		assert.ErrorIs(t, err, c.err, c.stored)
		assert.Equal(t, c.text, string(text))
		assert.Equal(t, c.value, Float64(string(text)))
	}
}

func float(tb testing.TB, s string) Float {
	x, ok := ParseFloat(s)
	require.True(tb, ok, s)
	return x
}

func TestLimitsAdd(t *testing.T) {
	for _, c := range []struct {
		low, high      string
		saturate       bool
		value, applied string
	}{
		{"-inf", "inf", false, "0.3", "0.2"},
		{"0", "0.25", false, "0.1", "0"},
		{"0", "0.25", true, "0.25", "0.15"},
		{"1", "inf", true, "1", "0.9"},
		{"-inf", "-0.5", true, "-0.5", "-0.6"},
	} {
		step := Limits{float(t, c.low), float(t, c.high), c.saturate}.Add(float(t, "0.1"), float(t, "0.2"))
		assert.Equal(t, []string{c.value, c.applied}, []string{step.Value.String(), step.Applied.String()}, "%+v", c)
		assert.Equal(t, c.applied == "0", step.Refused)
	}
	huge := float(t, "1e4932")
	assert.True(t, Limits{High: float(t, "inf")}.Add(huge, huge).Refused)
	assert.Equal(t, MaxFloat, Limits{High: MaxFloat, Saturate: true}.Add(huge, huge).Value)
	assert.True(t, Limits{huge, huge, true}.Add(huge.Neg(), Float{}).Applied.IsInf())
}

func TestParseTimeout(t *testing.T) {
	for s, want := range map[string]int64{
		"0": 0, "-0.0001": 0, "0.0001": 1, "-0.001": 0, "-1": -1000, "1.5": 1500, "0.1": 100, "0x10": 16000, "1e15": 1e18,
		"1e16": math.MaxInt64, "inf": math.MaxInt64, "-1e30": math.MinInt64, "1e-4000": 1,
	} {
		got, ok := ParseTimeout(s)
		assert.True(t, ok, s)
		assert.Equal(t, want, got, s)
	}
	for _, s := range []string{"", " 1", "nan", "1e5000", "1e-5000"} {
		_, ok := ParseTimeout(s)
		assert.False(t, ok, s)
	}
}

func TestSumsDoNotAllocate(t *testing.T) {
	assert.Zero(t, testing.AllocsPerRun(10, func() {
		var buf [FloatLen]byte
		_, _ = AppendSum(buf[:0], "1000.09999999999999998", FloatOf(0.1))
	}))
}

// randomDecimal draws numbers with more digits than a float64 has.
func randomDecimal(r *rand.Rand) string {
	digits := func() string { return strconv.FormatUint(r.Uint64()>>r.IntN(64), 10) }
	s := []string{"", "-"}[r.IntN(2)] + digits() + "." + digits()
	if r.IntN(3) == 0 {
		s += "e" + strconv.Itoa(r.IntN(60)-30)
	}
	return s
}

func x87Redis(t *testing.T) redis.Pipeliner {
	if runtime.GOARCH != "amd64" {
		t.Skip("Redis's long double has another precision here")
	}
	return testenv.Redis(t).Pipeline()
}

func TestAppendSumAgainstRedis(t *testing.T) {
	ctx, pipe, r := t.Context(), x87Redis(t), rand.New(rand.NewPCG(2, 2))
	type call struct {
		stored, delta string
		reply         *redis.Cmd
	}
	var calls []call
	send := func(stored, delta string) {
		pipe.Set(ctx, "k", stored, 0)
		calls = append(calls, call{stored, delta, pipe.Do(ctx, "INCRBYFLOAT", "k", delta)})
	}
	for _, s := range oddTexts {
		for _, delta := range []string{"0", "1", "-0.1", "1.7976931348623157e308", s} {
			send(s, delta)
		}
	}
	score := func() string { return string(AppendScore(nil, randomFloat(r))) }
	for range 2000 {
		send(randomText(r), score())
		sum, _ := AppendSum(nil, score(), FloatOf(randomFloat(r)))
		send(string(sum), score())
		long := randomDecimal(r)
		send(long, randomDecimal(r))
		send(long, "-"+long[:1+r.IntN(len(long))])                    // cancels the leading bits
		send("0x"+strconv.FormatInt(r.Int64N(1<<20), 16)+"p-18", "0") // ties in the 18th decimal
		send(strconv.FormatUint(r.Uint64()|1<<63, 10), []string{"0.5", "-0.5", "0.50000000000000000006"}[r.IntN(3)])
	}
	_, _ = pipe.Exec(ctx) // each reply has its own error
	for _, c := range calls {
		var got []byte
		err := ErrNotFloat
		if delta, ok := ParseFloat(c.delta); ok {
			got, err = AppendSum(nil, c.stored, delta)
		}
		want, wantErr := c.reply.Text()
		if wantErr != nil {
			require.EqualError(t, err, wantErr.Error()[len("ERR "):], "%q + %q", c.stored, c.delta)
		}
		require.Equal(t, want, string(got), "%q + %q", c.stored, c.delta)
	}
}

func TestLimitsAgainstRedis(t *testing.T) {
	ctx, pipe, r := t.Context(), x87Redis(t), rand.New(rand.NewPCG(3, 3))
	tenths := func() float64 { return float64(r.IntN(41)-20) / 10 } // sums often land on a bound
	var steps []Step
	var replies []*redis.Cmd
	for i := range 2000 {
		draw := tenths
		if i%2 == 0 {
			draw = func() float64 { return randomFloat(r) }
		}
		stored, delta, a, b := string(AppendScore(nil, draw())), draw(), draw(), draw()
		bounds := Limits{Low: FloatOf(min(a, b)), High: FloatOf(max(a, b)), Saturate: r.IntN(2) == 0}
		step := bounds.Add(float(t, stored), FloatOf(delta))
		args := []any{"INCREX", "k", "BYFLOAT", delta, "LBOUND", min(a, b), "UBOUND", max(a, b)}
		if bounds.Saturate {
			args = append(args, "SATURATE")
		}
		pipe.Set(ctx, "k", stored, 0)
		steps, replies = append(steps, step), append(replies, pipe.Do(ctx, args...))
	}
	_, err := pipe.Exec(ctx)
	require.NoError(t, err)
	for i, step := range steps {
		want, err := replies[i].StringSlice()
		require.NoError(t, err)
		require.Equal(t, want, []string{step.Value.String(), step.Applied.String()}, replies[i].Args())
	}
}

// FuzzFloat holds the 128-bit arithmetic to that of math/big.
func FuzzFloat(f *testing.F) {
	for _, s := range oddTexts {
		f.Add(s, "0.1")
	}
	exact := func(x Float) *big.Float {
		f := new(big.Float).SetUint64(x.mantissa)
		if x.negative {
			f.Neg(f)
		}
		return f.SetMantExp(f, int(x.exp))
	}
	f.Fuzz(func(t *testing.T, a, b string) {
		x, okX := ParseFloat(a)
		y, okY := ParseFloat(b)
		if !okX || !okY || x.IsInf() || y.IsInf() {
			return
		}
		l, _ := scanLiteral(a)
		long, _ := l.roundLong()
		require.Equal(t, long, x)
		require.Equal(t, exact(x).Cmp(exact(y)) < 0, x.Less(y))
		if sum := x.add(y); !sum.IsInf() {
			require.Zero(t, new(big.Float).Add(exact(x), exact(y)).Cmp(exact(sum)))
			want := strings.TrimSuffix(strings.TrimRight(exact(sum).Text('f', 17), "0"), ".")
			if want == "-0" {
				want = "0"
			}
			require.Equal(t, want, sum.String())
		}
	})
}

func BenchmarkAppendSum(b *testing.B) {
	for stored, delta := range map[string]string{"1000": "1", "10.5": "0.25", "1000.09999999999999998": "0.1", "1e4900": "1"} {
		b.Run(stored, func(b *testing.B) {
			buf := make([]byte, 0, FloatLen)
			for b.Loop() {
				x, _ := ParseFloat(delta)
				_, _ = AppendSum(buf, stored, x)
			}
		})
	}
}
