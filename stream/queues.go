package stream

import (
	"cmp"
	"slices"
)

type link struct{ prev, next *pending }

// queues order a group's pending entries for claiming. Each is a ring through a head that is no entry.
type queues struct {
	unowned pending // in the order in which they were given up
	byTime  pending
	// Backdated entries wait here for [queues.sort], since placing each at once could take O(n).
	strays pending
	// Owned entries that were found deleted are set aside, so that no later claim has to pass over them.
	ghosts pending
	nacked int // the length of unowned
}

func (q *queues) init() {
	for _, head := range [...]*pending{&q.unowned, &q.byTime, &q.strays, &q.ghosts} {
		head.link = link{head, head}
	}
}

func (p *pending) linkAfter(prev *pending) {
	p.link = link{prev, prev.next}
	p.prev.next, p.next.prev = p, p
}

func (p *pending) unlink() { p.prev.next, p.next.prev = p.next, p.prev }

func (p *pending) moveTo(head *pending) {
	p.unlink()
	p.linkAfter(head.prev)
}

func (q *queues) enqueue(p *pending) {
	switch {
	case p.owner == nil:
		p.linkAfter(q.unowned.prev)
		q.nacked++
	case p.time >= q.byTime.prev.time:
		p.linkAfter(q.byTime.prev)
	default:
		p.linkAfter(q.strays.prev)
	}
}

func (q *queues) dequeue(p *pending) {
	if p.unlink(); p.owner == nil {
		q.nacked--
	}
}

// sort merges the strays into byTime.
func (q *queues) sort() {
	var strays []*pending
	for p := q.strays.next; p != &q.strays; p = p.next {
		strays = append(strays, p)
	}
	slices.SortStableFunc(strays, func(a, b *pending) int { return cmp.Compare(a.time, b.time) })
	at := q.byTime.prev
	for _, p := range slices.Backward(strays) {
		if p.time < q.byTime.next.time {
			at = &q.byTime
		}
		for at != &q.byTime && at.time > p.time {
			at = at.prev
		}
		p.unlink()
		p.linkAfter(at)
	}
}

// claimable yields the pending entries that are still in the stream, in the order in which they may be claimed.
func (g *Group) claimable(yield func(*pending) bool) {
	var r row
	g.sort()
	for _, head := range [...]*pending{&g.unowned, &g.byTime} {
		for p, next := head.next, head.next.next; p != head; p, next = next, next.next {
			switch {
			case g.stream.visit(&r, p.id) != nil:
				if !yield(p) {
					return
				}
			case p.owner != nil && !g.stream.lastID.Less(p.id):
				p.moveTo(&g.ghosts)
			}
		}
	}
}

// revive queues the ghosts again, when their IDs may be given to new entries.
func (q *queues) revive() {
	for q.ghosts.next != &q.ghosts {
		q.ghosts.next.moveTo(&q.strays)
	}
}
