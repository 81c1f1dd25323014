package bloom

import (
	"encoding/hex"
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// golden holds version 1 of each kind: capacity 3, rate 0.1, seed 7, keys 0 to 3.
// Stored filters depend on these bytes, so a change to them needs a new version.
var golden = map[string]string{
	"plain":    "4d5257460101070000000000000001000000000000000400000000000000010000000000000000880080002000000000000001010201000000000100106020000000810800009a547e93",
	"scalable": "4d525746010207000000000000009a9999999999b93f03000000000000000400000000000000020000000000000001000000000000000400000000000000010000000000000000880000002000000000000000010201000000000000106020000000800800000100000000000000080000000000000001000000000000000000008000000000000000000100000000000000010000000000000001000000000400000000000000000080000000000000000000004000000000000000000873620287",
	"counting": "4d525746010307000000000000000100000000000000040000000000000001000000000000000000000000100010000000000000001000000000000010000000000000000000000000000000000000000000000000000100000001000000100000000100000000000000000000000000000000000000010000000000000000000100000010010000100000000000000000000000000001000010001000000000000000000000f34de2e1",
	"cuckoo":   "4d52574601040700000000000000060000000000000008000000000000004f000000000000000b0000002d000000000000001f00000000000000000000000000000000000000b01603c3",
}

func TestGoldenBytes(t *testing.T) {
	eachVariant(t, func(t *testing.T, v variant) {
		f := fill(t, must(v.open(3, 0.1, WithSeed(7))), 0, 4)
		require.Equal(t, golden[v.name], hex.EncodeToString(must(f.MarshalBinary())))

		read := v.zero()
		require.NoError(t, read.UnmarshalBinary(must(hex.DecodeString(golden[v.name]))))
		requireHolds(t, read, 4)
	})
}

// The checksum pins what the small golden filters do not use: whole cache lines and later rounds.
func TestGoldenRounds(t *testing.T) {
	data := must(fill(t, must(New(1000, 1e-6)), 0, 1000).MarshalBinary())
	assert.Equal(t, "a9930250", hex.EncodeToString(data[len(data)-checksumSize:]))
}

func TestRoundTrip(t *testing.T) {
	eachVariant(t, func(t *testing.T, v variant) {
		for _, rate := range []float64{0.9, 0.01, MinRate} {
			f, read := fill(t, must(v.open(500, rate, WithSeed(math.MaxUint64))), 0, 510), v.zero()
			data := must(f.MarshalBinary())
			require.NoError(t, read.UnmarshalBinary(data))
			clear(data)
			assert.Equal(t, f, read)
		}
	})
}

func TestDamageIsRefused(t *testing.T) {
	eachVariant(t, func(t *testing.T, v variant) {
		data, f := must(hex.DecodeString(golden[v.name])), must(v.open(5, 0.5))
		body := data[:len(data)-checksumSize]
		for i := range data {
			flipped := slices.Clone(data)
			flipped[i] ^= 4
			require.ErrorIs(t, f.UnmarshalBinary(flipped), ErrCorrupt)
			require.ErrorIs(t, f.UnmarshalBinary(data[:i]), ErrCorrupt)
		}
		for i := range body {
			require.ErrorIs(t, f.UnmarshalBinary(seal(slices.Clone(body[:i]))), ErrCorrupt)
		}
		require.ErrorIs(t, f.UnmarshalBinary(seal(append(slices.Clone(body), 0))), ErrCorrupt)
		for name, other := range golden {
			if name != v.name {
				require.ErrorContains(t, f.UnmarshalBinary(must(hex.DecodeString(other))), "another kind")
			}
		}
		assert.Equal(t, must(v.open(5, 0.5)), f)
	})
}

func TestScalableCannotClaimHugeCapacity(t *testing.T) {
	s := must(NewScalable(3, 0.1))
	s.first, s.length = 1<<30, 1<<30
	assert.ErrorIs(t, new(Scalable).UnmarshalBinary(must(s.MarshalBinary())), ErrCorrupt)
}

// The input is sealed first, or the checksum would hide the decoder.
func FuzzUnmarshal(f *testing.F) {
	for _, text := range golden {
		data := must(hex.DecodeString(text))
		f.Add(data[:len(data)-checksumSize])
	}
	f.Fuzz(func(t *testing.T, body []byte) {
		data := seal(slices.Clone(body))
		for _, v := range variants {
			filter := v.zero()
			if err := filter.UnmarshalBinary(data); err != nil {
				require.ErrorIs(t, err, ErrCorrupt)
				continue
			}
			require.Equal(t, data, must(filter.MarshalBinary()))
			if s, ok := filter.(*Scalable); ok && s.Expansion() > defaultExpansion {
				continue // it was made to grow steeply
			}
			for i := range 20 {
				require.True(t, !put(filter, key(i)) || filter.Contains(key(i)))
			}
			require.Less(t, filter.MemoryUsage(), 1<<16+1000*len(data))
		}
	})
}
