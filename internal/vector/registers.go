package vector

import "encoding/binary"

const (
	registerBits = 6
	registers    = 1 << 14
)

// Registers are a HyperLogLog's, six bits each, lowest bits first.
type Registers [registers * registerBits / 8]byte

// A group is 16 registers, read as two words of eight.
type group [12]byte

const (
	halfGroup = 8 * registerBits
	topBits   = 0o4040404040404040 // of the eight registers in a word
)

func (r *Registers) group(at int) *group { return (*group)(r[at : at+len(group{})]) }

func (g *group) load() (low, high uint64) {
	return load(g[:]) % (1 << halfGroup), load(g[4:]) >> (64 - halfGroup)
}

func (g *group) store(low, high uint64) {
	store(g[:], low|high<<halfGroup)
	binary.LittleEndian.PutUint32(g[8:], uint32(high>>(64-halfGroup)))
}

// Sixteen returns the registers from 16*i on, eight in each word.
func (r *Registers) Sixteen(i int) (low, high uint64) { return r.group(i * len(group{})).load() }

// Raise lifts each register to its value in other.
func (r *Registers) Raise(other *Registers) {
	switch {
	case widest:
		raiseWidest(r, other)
	case wide:
		raiseWide(r, other)
	default:
		raiseWords(r, other)
	}
}

func raiseWords(dst, src *Registers) {
	for at := 0; at <= len(dst)-len(group{}); at += len(group{}) {
		low, high := dst.group(at).load()
		otherLow, otherHigh := src.group(at).load()
		dst.group(at).store(maxOfEach(low, otherLow), maxOfEach(high, otherHigh))
	}
}

// maxOfEach returns the greater of each of eight pairs of registers.
func maxOfEach(a, b uint64) uint64 {
	differ := a ^ b
	lowBitsWin := (a | topBits) - b&^topBits // each top bit absorbs its register's borrow
	wins := (lowBitsWin ^ (lowBitsWin^a)&differ) & topBits
	return b ^ differ&(wins<<1-wins>>(registerBits-1))
}
