package evict

import (
	"sync/atomic"

	"github.com/marrow/marrow/internal/mem"
)

const (
	ways        = 8
	bucketBytes = ways * 4

	// maxHistory is the most bytes of ghosts for each resident key. A new set of
	// ghosts takes three quarters of that, so that the key count can wander.
	maxHistory = 12
)

// ghosts remembers evicted keys, newest first in each bucket. A ghost is a 10-bit
// fingerprint, never 0, above the key's last sighting.
type ghosts [][ways]uint32

func fingerprint(hash uint64) uint32 { return max(uint32(hash)>>orderBits, 1) }

func (g ghosts) bucket(hash uint64) *[ways]uint32 { return &g[hash>>32*uint64(len(g))>>32] }

// prefetch works like mem.Prefetch.
func (g ghosts) prefetch(hash uint64) {
	if len(g) > 0 {
		atomic.LoadUint32(&g.bucket(hash)[0])
	}
}

func (g ghosts) memoryUsage() int { return len(g) * bucketBytes }

// fit starts afresh when the number of residents has grown by half. A fingerprint is too short to move a ghost.
func (g *ghosts) fit(residents int) {
	if want := residents * maxHistory * 3 / 4 / bucketBytes; want > len(*g)*3/2 {
		*g = make(ghosts, mem.Size(want*bucketBytes)/bucketBytes)
	}
}

// add remembers a key, and returns the one forgotten to make room.
func (g ghosts) add(hash uint64, s sighting) (lost sighting, ok bool) {
	if len(g) == 0 {
		return s, true
	}
	b := g.bucket(hash)
	oldest := b[7]
	b[7], b[6], b[5], b[4], b[3], b[2], b[1] = b[6], b[5], b[4], b[3], b[2], b[1], b[0] // a copy would be a call
	b[0] = fingerprint(hash)<<orderBits | uint32(s)
	return sighting(oldest & orderMask), oldest != 0
}

// take removes a key's ghost and returns its last sighting.
func (g ghosts) take(hash uint64) (sighting, bool) {
	if len(g) == 0 {
		return 0, false
	}
	b, want := g.bucket(hash), fingerprint(hash)
	for i := range b {
		if ghost := b[i]; ghost>>orderBits == want {
			copy(b[i:], b[i+1:])
			b[ways-1] = 0
			return sighting(ghost & orderMask), true
		}
	}
	return 0, false
}
