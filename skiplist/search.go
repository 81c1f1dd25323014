package skiplist

import (
	"math"
	"runtime"
	"slices"
)

// seek returns the position just after the last entry that sorts before member and score.
func (l *List) seek(member string, score float64) (*node, int) {
	if n := l.tail; n == &l.head || n.base.score <= score && n.entries[len(n.entries)-1].before(member, score) {
		return n, len(n.entries) // scores are often times, and so only rise
	}
	k := l.top
	for {
		// Keeping calls out of this loop keeps its variables in registers.
		for k.next != nil && k.next.score < score {
			k = k.next
		}
		if k.next != nil && k.next.score == score {
			return seekTied(k, member, score)
		}
		if k.down == nil {
			break
		}
		k = k.down
	}
	entries := k.node.entries
	i := countScores(entries, score)
	if i < len(entries) && entries[i].Score() == score {
		i += countBefore(entries[i:], member, score)
	}
	return k.node, i
}

// seekTied carries on a search that has met a node with the same score.
func seekTied(k *link, member string, score float64) (*node, int) {
	for ; ; k = k.down {
		for next := k.next; next != nil && (next.score < score || next.score == score && next.first.Member() < member); next = k.next {
			k = next
		}
		if k.down == nil {
			return k.node, countBefore(k.node.entries, member, score)
		}
	}
}

// stride is the distance between the first probes of a block.
const stride = 8

// cachedEntries is the length up to which a list is likely to be in the processor's cache.
const cachedEntries = 4 << 10

// warm loads every so many of some entries, in a loop of its own so that the cache misses overlap.
func (l *List) warm(entries []Entry, every int) {
	if l.length <= cachedEntries {
		return
	}
	var sum uint32
	for i := every - 1; i < len(entries); i += every {
		sum += entries[i].nodeID()
	}
	runtime.KeepAlive(sum) // or the compiler drops the loads
}

// countScores counts the entries of a block whose score is lower.
// Each probe is likely a cache miss. Unlike those of a binary search,
// the probes of one round do not depend on each other, so the processor overlaps them.
func countScores(entries []Entry, score float64) int {
	count := 0
	for i := stride - 1; i < len(entries); i += stride {
		count += stride * oneIf(entries[i].Score() < score)
	}
	for _, e := range entries[count:min(count+stride-1, len(entries))] {
		count += oneIf(e.Score() < score)
	}
	return count
}

// countBefore counts the entries that sort before member and score.
func countBefore(entries []Entry, member string, score float64) int {
	lo, hi := 0, len(entries)
	for lo < hi {
		mid := int(uint(lo+hi) / 2)
		if e := entries[mid]; e.before(member, score) {
			lo = mid + 1
		} else {
			hi = mid
		}
	}
	return lo
}

// oneIf compiles to no branch.
func oneIf(b bool) int {
	if b {
		return 1
	}
	return 0
}

// locate returns the position of e, or false if e is not in the list.
func (l *List) locate(e Entry) (*node, int, bool) {
	if e.p.IsNil() || e.nodeID() >= uint32(l.nodes.Len()) {
		return nil, 0, false
	}
	n := *l.nodes.At(int(e.nodeID()))
	i := 0
	for rest := n.entries; len(rest) > 4 && rest[0] != e && rest[1] != e && rest[2] != e && rest[3] != e; rest = rest[4:] {
		i += 4
	}
	within := slices.Index(n.entries[i:], e)
	return n, i + within, within >= 0
}

// position returns the position of the entry at a rank, which must exist.
func (l *List) position(rank int) (*node, int) {
	if i := rank - (l.length - len(l.tail.entries)); i >= 0 {
		return l.tail, i
	}
	if first := l.head.next(); rank < len(first.entries) {
		return first, rank
	}
	for k := l.top; ; k = k.down {
		for rank >= k.span {
			rank -= k.span
			k = k.next
		}
		if k.down == nil {
			return k.node, rank
		}
	}
}

// countBelow returns the number of entries below c.
func (l *List) countBelow(c Cut) int {
	switch {
	case c.byMember:
		return l.countBelowMember(&c)
	case !c.afterEqual:
		return l.countLower(c.score)
	case math.IsInf(c.score, 1):
		return l.length
	}
	return l.countLower(math.Nextafter(c.score, math.Inf(1)))
}

// countLower returns the number of entries whose score is lower.
func (l *List) countLower(score float64) (rank int) {
	if first := l.head.base.next; first == nil || score <= first.score {
		return 0
	}
	for k := l.top; ; k = k.down {
		for ; k.next != nil && k.next.score < score; k = k.next {
			rank += k.span
		}
		if k.down == nil {
			return rank + countScores(k.node.entries, score)
		}
	}
}

func (l *List) countBelowMember(c *Cut) (rank int) {
	k := l.top
	for ; ; k = k.down {
		for ; k.next != nil && k.next.first.below(c); k = k.next {
			rank += k.span
		}
		if k.down == nil {
			break
		}
	}
	// The halving keeps to entries that have been warmed: first each stride's last, then all of one stride.
	entries, count := k.node.entries, 0
	l.warm(entries, stride)
	for step := MaxBlockSize; step > 0; step /= 2 {
		if step == stride/2 {
			l.warm(entries[count:min(count+stride, len(entries))], 1)
		}
		if count+step <= len(entries) && entries[count+step-1].below(c) {
			count += step
		}
	}
	return rank + count
}
