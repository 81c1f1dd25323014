package numeral_test

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/marrow/marrow/store/script/internal/numeral"
)

func TestConversionsDoNotDependOnTheProcessor(t *testing.T) {
	for _, f := range []float64{1 << 63, -1e30, math.Inf(1), math.NaN()} {
		assert.Equal(t, int64(math.MinInt64), numeral.Int64(f))
	}
	assert.Equal(t, uint64(3<<62), numeral.Uint64(3<<62))
	assert.Equal(t, uint64(math.MaxUint64), numeral.Uint64(-1))
}

func FuzzPrefixIsTheLongestNumber(f *testing.F) {
	for _, seed := range []string{"12,", "-1.5e+3x", "1e", ".e1", "0x", "0x1.8p-1]", "+Infin", "-nan", "1_0", "5.."} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, s string) {
		longest := 0
		for n := 1; n <= len(s) && s[n-1] > ' '; n++ { // Parse would skip spaces
			if _, ok := numeral.Parse(s[:n]); ok {
				longest = n
			}
		}
		assert.Equal(t, longest, numeral.Prefix(s))
	})
}
