// Package lcs finds the longest common subsequence of two byte strings, and among several
// of that length, the one that Redis finds.
//
// Neighbouring cells of the textbook table differ by 0 or 1, so a row is kept as one bit a cell,
// and one addition computes 64 cells (the bit-vector method of Crochemore and others).
// The bits run along the longer string.
package lcs

import (
	"iter"
	"math/bits"
	"slices"
)

// maxCells is the largest table that Redis builds. Here it takes about 16 MiB.
const maxCells = 1 << 27

// Fits reports whether strings of these lengths need at most maxCells.
func Fits(a, b int) bool { return (int64(a)+1)*(int64(b)+1) <= maxCells }

// A Run is a stretch of the subsequence that is unbroken in both strings, and where it starts in each.
type Run struct{ A, B, Len int }

// Len returns the length of the subsequence. It keeps no table.
func Len(a, b []byte) int { return solve(a, b, false).length }

// Solve returns the table from which the subsequence is read. It refers to a and b.
func Solve(a, b []byte) Table { return solve(a, b, true) }

// Table has a bit for each i and j, set if a[:i+1] has more in common with b[:j+1] than with b[:j].
type Table struct {
	a, b   []byte
	gains  []uint64
	words  int // in a row
	length int
}

func solve(a, b []byte, keep bool) Table {
	long, short, alongA := b, a, len(a) > len(b)
	if alongA {
		long, short = a, b
	}
	t := Table{a: a, b: b, words: (len(long) + 63) / 64}
	if len(short) == 0 {
		return t
	}
	if keep {
		t.gains = make([]uint64, len(short)*t.words)
	}
	var rowOf [256]uint16
	masks := matchMasks(make([]uint64, 0, 64), long, short, t.words, &rowOf)
	flat := masks[:t.words] // set where a further byte of the long string gains nothing
	for i := range flat {
		flat[i] = ^uint64(0)
	}
	for i, c := range short {
		match := masks[int(rowOf[c])*t.words:][:t.words]
		if keep {
			t.length += advanceKeeping(flat, match, t.gains[i*t.words:], alongA)
		} else {
			t.length += advance(flat, match)
		}
	}
	return t
}

// matchMasks returns, for each byte that the short string uses, a row with its places in the long one.
// Row 0 takes the other bytes. The rows lie in room, which is zeroed, if they fit.
func matchMasks(room []uint64, long, short []byte, words int, rowOf *[256]uint16) []uint64 {
	rows := 1
	for _, c := range short {
		if rowOf[c] == 0 {
			rowOf[c] = uint16(rows)
			rows++
		}
	}
	masks := slices.Grow(room, rows*words)[:rows*words]
	for i, c := range long {
		masks[int(rowOf[c])*words+i>>6] |= 1 << (i & 63)
	}
	return masks
}

// advance moves a row on by one byte of the short string, and returns what the subsequence gains.
func advance(flat, match []uint64) int {
	var sum, carry uint64
	match = match[:len(flat)]
	for i, v := range flat {
		sum, carry = bits.Add64(v, v&match[i], carry)
		flat[i] = sum | v&^match[i]
	}
	return int(carry)
}

// advanceKeeping is advance that notes the gains along the row, or across rows, which are the carries.
func advanceKeeping(flat, match, gains []uint64, across bool) int {
	var sum, carry uint64
	match, gains = match[:len(flat)], gains[:len(flat)]
	for i, v := range flat {
		hits := v & match[i]
		sum, carry = bits.Add64(v, hits, carry)
		next := sum | v&^hits
		gain := ^next
		if across {
			gain = hits | v&^sum
		}
		flat[i], gains[i] = next, gain
	}
	return int(carry)
}

// Len returns the length of the subsequence.
func (t *Table) Len() int { return t.length }

func (t *Table) gain(i, j int) bool {
	if len(t.a) > len(t.b) {
		i, j = j, i
	}
	return t.gains[i*t.words+j>>6]>>(j&63)&1 != 0
}

// Backward yields the runs from last to first.
func (t *Table) Backward() iter.Seq[Run] {
	return func(yield func(Run) bool) {
		for i, j := len(t.a), len(t.b); i > 0 && j > 0; {
			n := 0
			for i > 0 && j > 0 && t.a[i-1] == t.b[j-1] {
				i, j, n = i-1, j-1, n+1
			}
			switch {
			case n > 0:
				if !yield(Run{i, j, n}) {
					return
				}
			case t.gain(i-1, j-1):
				i--
			default:
				j--
			}
		}
	}
}

// Bytes returns the subsequence, in a new slice.
func (t *Table) Bytes() []byte {
	common, end := make([]byte, t.length), t.length
	for r := range t.Backward() {
		end -= copy(common[end-r.Len:], t.a[r.A:r.A+r.Len])
	}
	return common
}
