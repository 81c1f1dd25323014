package command

import (
	"encoding/binary"
	"math/bits"

	"github.com/marrow/marrow/internal/mem"
)

// An index finds commands by name, in any letter case, without allocating.
// It uses open addressing, and is at most a quarter full.
type index []*Spec

func newIndex(specs []*Spec) index {
	x := make(index, 4<<bits.Len(uint(len(specs))))
	for _, spec := range specs {
		i := spec.word.ends.hash()
		for x[i&(len(x)-1)] != nil {
			i++
		}
		if x[i&(len(x)-1)] = spec; spec.subcommands != nil {
			spec.subindex = newIndex(spec.subcommands)
		}
	}
	return x
}

// lookup returns the command or subcommand that args name, or nil. It calls nothing that is not inlined.
func (x index) lookup(args []string) (spec *Spec) {
	for ; len(args) > 0 && len(x) > 0; args, x = args[1:], spec.subindex {
		ends := endsOf(mem.Bytes(args[0]))
		for i := ends.hash(); ; i++ {
			if spec = x[i&(len(x)-1)]; spec == nil {
				return nil
			}
			if spec.word.resembles(args[0], ends) && (len(args[0]) <= endsLen || is(args[0], spec.word.text)) {
				break
			}
		}
		if spec.subindex == nil {
			break
		}
	}
	return spec
}

// A spelling is a word in lower case, ready to be compared eight bytes at a time.
type spelling struct {
	text    string
	ends    ends
	letters ends // with the bit of lower case set for each letter
}

func spell(text string) spelling {
	letters := make([]byte, len(text))
	for i, b := range []byte(text) {
		if 'a' <= b && b <= 'z' {
			letters[i] = 'a' - 'A'
		}
	}
	return spelling{text, endsOf([]byte(text)), endsOf(letters)}
}

// resembles reports whether an argument has the word's length and, in any letter case, its ends.
func (s *spelling) resembles(arg string, e ends) bool {
	return len(arg) == len(s.text) && e.head|s.letters.head == s.ends.head && e.tail|s.letters.tail == s.ends.tail
}

// ends is the first and last bytes of a word. They cover a word of up to endsLen bytes.
type ends struct{ head, tail uint64 }

const endsLen = 16

func endsOf(b []byte) (e ends) {
	switch n := len(b); {
	case n >= 8:
		return ends{binary.LittleEndian.Uint64(b), binary.LittleEndian.Uint64(b[n-8:])}
	case n >= 4:
		return ends{uint64(binary.LittleEndian.Uint32(b)), uint64(binary.LittleEndian.Uint32(b[n-4:]))}
	case n > 0:
		return ends{uint64(b[0])<<8 | uint64(b[n/2]), uint64(b[n-1])}
	}
	return e
}

// hash ignores letter case.
func (e ends) hash() int {
	const lower = 0x2020202020202020
	return int((e.head ^ e.tail<<24 | lower) * 0x9e3779b97f4a7c15 >> 44)
}
