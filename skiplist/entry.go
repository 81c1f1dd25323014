package skiplist

import (
	"encoding/binary"
	"math"

	"github.com/marrow/marrow/internal/mem"
)

// MaxMemberLen is the length of the longest member, in bytes.
const MaxMemberLen = 1 << 30

// Offsets in an entry.
const (
	nodeAt       = 8
	lengthAt     = 12
	memberAt     = 13
	longMemberAt = 17

	longMark = 0xff // in place of the length: four bytes of length follow
)

// Entry is a handle on a member and its score, the size of a pointer. It stays valid while
// the list changes, and can still be read after it is deleted. The zero Entry cannot be read.
type Entry struct{ p mem.Ptr }

func newEntry(member string, score float64) Entry {
	b := mem.Alloc(entrySize(len(member)))
	if len(member) < longMark {
		b[lengthAt] = byte(len(member))
	} else {
		b[lengthAt] = longMark
		binary.LittleEndian.PutUint32(b[memberAt:], uint32(len(member)))
	}
	copy(b[len(b)-len(member):], member)
	e := Entry{mem.Base(b)}
	e.setScore(score)
	return e
}

func entrySize(memberLen int) int {
	if memberLen < longMark {
		return memberAt + memberLen
	}
	return longMemberAt + memberLen
}

// Member returns the entry's member, without copying it.
func (e Entry) Member() string {
	start, n := memberAt, int(e.p.Bytes(memberAt)[lengthAt])
	if n == longMark {
		start, n = longMemberAt, int(binary.LittleEndian.Uint32(e.p.Bytes(longMemberAt)[memberAt:]))
	}
	return e.p.String(start + n)[start:]
}

// Score returns the entry's current score.
func (e Entry) Score() float64 {
	return math.Float64frombits(binary.LittleEndian.Uint64(e.p.Bytes(nodeAt)))
}

func (e Entry) setScore(score float64) {
	binary.LittleEndian.PutUint64(e.p.Bytes(nodeAt), math.Float64bits(score))
}

func (e Entry) nodeID() uint32 { return binary.LittleEndian.Uint32(e.p.Bytes(lengthAt)[nodeAt:]) }

func (e Entry) setNodeID(id uint32) { binary.LittleEndian.PutUint32(e.p.Bytes(lengthAt)[nodeAt:], id) }

func (e Entry) memoryUsage() int { return mem.Size(entrySize(len(e.Member()))) }

// before reports whether e sorts before the given member and score.
func (e Entry) before(member string, score float64) bool {
	own := e.Score()
	return own < score || own == score && e.Member() < member
}

// below reports whether e lies below c.
func (e Entry) below(c *Cut) bool {
	member, score := e.Member(), e.Score()
	return c.Above(func() string { return member }, func() float64 { return score })
}
