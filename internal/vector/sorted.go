package vector

import "slices"

// Sorted is ascending signed integers, little-endian, of 2, 4 or 8 bytes each. Eight bytes
// of any kind come first, so that each integer is the top of a word, whatever its width.
type Sorted struct {
	Bytes []byte
	Width int
}

const (
	lead        = 8
	sortedBlock = 32
)

// lanes describes the integers in a word.
type lanes struct {
	below uint   // how many bits lie below the top one
	lows  uint64 // the lowest bit of each
}

var lanesByWidth = [4]lanes{{48, 0x0001000100010001}, {32, 0x0000000100000001}, {0, 1}}

func lanesOf(width int) lanes { return lanesByWidth[width>>2&3] }

// repeat returns a word with v in each lane.
func (l lanes) repeat(v int64) uint64 { return uint64(v) & (^uint64(0) >> (l.below % 64)) * l.lows }

// highs returns the highest bit of each lane.
func (l lanes) highs() uint64 { return l.lows << ((63 - l.below) % 64) }

func (s Sorted) below() uint { return uint(64-8*s.Width) % 64 }

// top returns the word whose top integer ends at an offset.
func (s Sorted) top(end int) int64 { return int64(load(s.Bytes[end-8 : end])) }

// narrow returns the offset of a window of so many bytes or fewer, which holds v if anything does.
// The halving depends on the length alone, so there is no branch to mispredict.
func (s Sorted) narrow(v int64, window int) (at int) {
	at, key := lead, v<<s.below()
	for size := len(s.Bytes) - lead; size > window; {
		half := size >> 1 & -s.Width
		at += half & -oneIf(s.top(at+half) < key)
		size -= half
	}
	return at
}

func oneIf(b bool) int {
	if b {
		return 1
	}
	return 0
}

// Search returns the offset of the first integer that is at least v, or the end. There is at least one, and v fits the width.
func (s Sorted) Search(v int64) (at int, found bool) {
	at = s.narrow(v, s.Width)
	there := s.top(at+s.Width) >> s.below()
	return at + s.Width&-oneIf(there < v), there == v
}

// Contains is the second result of [Sorted.Search].
func (s Sorted) Contains(v int64) bool {
	if len(s.Bytes) < lead+sortedBlock/2 {
		_, found := s.Search(v)
		return found
	}
	const half = sortedBlock / 2
	at, last, l := s.narrow(v, sortedBlock), len(s.Bytes)-half, lanesOf(s.Width)
	low, high, pattern := (*[half]byte)(s.Bytes[min(at, last):]), (*[half]byte)(s.Bytes[min(at+half, last):]), l.repeat(v)
	return (l.matches(low[:], pattern)|l.matches(high[:], pattern))&l.highs() != 0
}

// matches sets the highest bit of some lane just if a lane of two words equals that of pattern.
func (l lanes) matches(words []byte, pattern uint64) uint64 {
	a, b := load(words)^pattern, load(words[8:])^pattern
	return (a-l.lows)&^a | (b-l.lows)&^b
}

// AppendTo appends the integers to dst.
func (s Sorted) AppendTo(dst []int64) []int64 {
	n := (len(s.Bytes) - lead) / s.Width
	dst = slices.Grow(dst, n)
	added, below, end := dst[len(dst):len(dst)+n], s.below(), lead
	for i := range added {
		end += s.Width
		added[i] = s.top(end) >> below
	}
	return dst[:len(dst)+n]
}
