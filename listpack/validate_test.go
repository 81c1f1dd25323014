package listpack_test

import (
	"encoding/binary"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/marrow/marrow/listpack"
)

// frame puts a header and an end marker around entries.
func frame(count uint16, entries string) []byte {
	b := binary.LittleEndian.AppendUint32(nil, uint32(listpack.EmptySize+len(entries)))
	return append(binary.LittleEndian.AppendUint16(b, count), entries+"\xff"...)
}

func TestFromBytesRejects(t *testing.T) {
	for name, b := range map[string][]byte{
		"nothing":          nil,
		"wrong size":       append(frame(0, ""), 0xff),
		"no end":           {7, 0, 0, 0, 0, 0, 0},
		"wrong count":      frame(2, "\x01\x01"),
		"wrong backlen":    frame(1, "\x01\x02"),
		"early end":        frame(1, "\xff\x01\x01"),
		"unknown tag":      frame(1, "\xf5\x01\x01\x01\x01\x01\x01"),
		"cut integer":      frame(1, "\xf4\x01"),
		"cut length":       frame(1, "\xf0\x01\x00\x00"),
		"huge string":      frame(1, "\xf0\xff\xff\xff\xff\x05"),
		"missing backlen":  frame(1, "\xe0\x01a"),
		"unmarked backlen": frame(1, "\xe0\x7e"+strings.Repeat("x", 126)+"\x01\x00"),
	} {
		_, err := listpack.FromBytes(b)
		assert.ErrorIs(t, err, listpack.ErrCorrupt, name)
	}
}

func TestFromBytesNormalizes(t *testing.T) {
	long := strings.Repeat("x", 16378)
	for want, b := range map[string][]byte{
		"5":  frame(1, "\xf1\x05\x00\x03"),
		"12": frame(1, "\x8212\x03"),
		"a":  frame(0xffff, "\xe0\x01a\x03"),
		long: frame(1, "\xf0\xfa\x3f\x00\x00"+long+"\x00\xff\xff"), // as Redis 7.0 writes it
	} {
		l, err := listpack.FromBytes(b)
		require.NoError(t, err)
		requireHolds(t, l, []string{want})
	}
}

func FuzzFromBytes(f *testing.F) {
	for _, value := range boundaries() {
		if b := listpack.New("a", value).Bytes(); len(b) < 200 {
			f.Add(uint16(2), string(b[6:len(b)-1]))
		}
	}
	f.Fuzz(func(t *testing.T, count uint16, entries string) {
		for _, b := range [][]byte{[]byte(entries), frame(count, entries), frame(0xffff, entries)} {
			l, err := listpack.FromBytes(b)
			if err != nil {
				require.ErrorIs(t, err, listpack.ErrCorrupt)
				continue
			}
			requireHolds(t, l, texts(l.All()))
		}
	})
}

// The fast paths for words must judge every byte as an entry-by-entry reading does.
func TestFromBytesNoticesAnyChangedByteAmongWords(t *testing.T) {
	for _, values := range [][]string{{"ab", "cd", "ef"}, {"ab", "cde", "x1", "300", "70000", "", "9z"}} {
		sound := listpack.New(values...).Bytes()
		for at := range len(sound) * 256 {
			b := slices.Clone(sound)
			b[at/256] = byte(at)
			if l, err := listpack.FromBytes(b); err == nil {
				read := l.AppendStrings(nil, l.First(), listpack.End, 1, 1)
				require.Equal(t, listpack.New(read...).Bytes(), l.Bytes(), "from %x", b)
			}
		}
	}
}

func TestHasRepeatsTakesAStrideOfZeroAsOne(t *testing.T) {
	assert.True(t, listpack.New("a", "a").HasRepeats(0))
	assert.False(t, listpack.New("a", "a").HasRepeats(2))
}
