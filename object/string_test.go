package object_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/marrow/marrow/internal/testenv"
	"github.com/marrow/marrow/object"
)

var stringEncodings = map[string]object.Encoding{
	"0": object.Int, "-12": object.Int, "-9223372036854775808": object.Int,
	"": object.Embstr, "012": object.Embstr, "-0": object.Embstr, "\x00": object.Embstr, "9223372036854775808": object.Embstr,
	strings.Repeat("x", 44): object.Embstr, strings.Repeat("x", 45): object.Raw,
}

func TestStringAgainstSlice(t *testing.T) {
	for first, encoding := range stringEncodings {
		rng := rand.New(rand.NewPCG(1, uint64(len(first))))
		s, model := object.NewString(first), []byte(first)
		require.Equal(t, encoding, s.Encoding(), first)
		for range 100 {
			was, text, clone := string(model), s.String(), s.Clone()
			n, isInt := s.Int()
			require.Equal(t, was == strconv.FormatInt(n, 10), isInt)
			require.Equal(t, len(was), s.Len())
			require.Equal(t, ">"+was, string(s.AppendTo([]byte(">"))))
			require.Equal(t, was[len(was)/2:], s.Slice(len(was)/2, math.MaxInt))
			require.Equal(t, s.Encoding(), clone.Encoding())

			piece, at := strconv.Itoa(rng.IntN(1000)), len(model)
			if rng.IntN(2) == 0 {
				require.NoError(t, s.Append(piece))
			} else {
				at = rng.IntN(len(model) + 5)
				require.NoError(t, s.SetRange(at, piece))
			}
			model = append(model, make([]byte, max(0, at+len(piece)-len(model)))...)
			copy(model[at:], piece)
			require.Equal(t, object.Raw, s.Encoding())
			require.Equal(t, was, text)
			require.Equal(t, was, clone.String())
		}
	}
}

func TestStringRefusesBadOffsets(t *testing.T) {
	s := object.NewString("12")
	assert.ErrorIs(t, s.SetRange(-1, "x"), object.ErrNegativeOffset)
	assert.ErrorIs(t, s.SetRange(object.MaxStringLen, "x"), object.ErrStringTooLong)
	assert.ErrorIs(t, s.SetRange(math.MaxInt, "x"), object.ErrStringTooLong)
	assert.Equal(t, object.Int, s.Encoding())
	assert.NoError(t, s.SetRange(math.MaxInt, ""))
	assert.Equal(t, "12", s.String())
}

func TestStringMemoryUsage(t *testing.T) {
	all := make([]*object.String, 20_000)
	before, claimed := testenv.LiveHeap(), 0
	for i := range all {
		all[i] = object.NewString(strings.Repeat("7", i%100))
		claimed += all[i].MemoryUsage()
	}
	assert.InEpsilon(t, testenv.LiveHeap()-before, claimed, 0.05)
	assert.Equal(t, "7", all[1].String())
}

func ExampleString() {
	s := object.NewString("12")
	fmt.Println(s.Encoding(), object.NewString("twelve").Encoding())
	if err := s.Append("3"); err == nil {
		fmt.Println(s.Encoding(), s)
	}
	// Output:
	// int embstr
	// raw 123
}

func TestStringResizeAndBytes(t *testing.T) {
	s := object.NewString("12")
	require.Nil(t, s.Bytes())
	require.NoError(t, s.Resize(3))
	s.Bytes()[0] = '9'
	require.Equal(t, "92\x00", s.String())
	require.NoError(t, s.Resize(1))
	require.NoError(t, s.Resize(2))
	require.Equal(t, object.NewRawString("9", 2).Bytes(), s.Bytes())
	require.ErrorIs(t, s.Resize(-1), object.ErrNegativeOffset)
	require.ErrorIs(t, s.Resize(object.MaxStringLen+1), object.ErrStringTooLong)
}
