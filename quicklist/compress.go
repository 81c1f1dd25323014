package quicklist

import (
	"slices"

	"github.com/marrow/marrow/internal/invariants"
	"github.com/marrow/marrow/internal/lzf"
	"github.com/marrow/marrow/internal/mem"
	"github.com/marrow/marrow/listpack"
)

// A change thaws the nodes that it touches, which lists them as warm. Afterwards, settle
// compresses those that are not near an end. No change needs to know where its nodes lie.

const (
	minCompressSize = 48
	minSaving       = 8
)

// thaw makes n ready for change.
func (l *List) thaw(n *node) {
	if l.own(n); l.depth == 0 || n.warm {
		return
	}
	n.warm = true
	l.warm = append(l.warm, n)
	if !n.compressed {
		return
	}
	l.heap -= n.memoryUsage()
	if n.plain {
		n.blob = n.item()
	} else {
		n.items, n.blob = listpack.DequeOf(n.view()), ""
	}
	n.compressed = false
	l.heap += n.memoryUsage()
}

// settle leaves warm the nodes within the depth of an end, and no others.
func (l *List) settle() {
	if l.depth == 0 {
		return
	}
	front, back := l.head, l.tail
	for range min(l.depth, (l.nodes+1)/2) {
		l.thaw(front)
		l.thaw(back)
		front.nearEnd, back.nearEnd = true, true
		front, back = front.next, back.prev
	}
	l.warm = slices.DeleteFunc(l.warm, func(n *node) bool {
		n.warm, n.nearEnd = n.nearEnd, false
		if !n.warm && n.count > 0 {
			l.heap -= n.memoryUsage()
			n.compress()
			l.heap += n.memoryUsage()
		}
		return !n.warm
	})
}

// compress leaves n as it is unless that saves space.
func (n *node) compress() {
	if n.size < minCompressSize {
		return
	}
	raw := mem.Bytes(n.blob)
	if !n.plain {
		items := n.view()
		raw = items.Bytes()
	}
	var stack [8 << 10]byte
	out := slices.Grow(stack[:0], n.size-minSaving)[:n.size-minSaving]
	if size, ok := lzf.Compress(out, raw); ok {
		n.items, n.blob, n.compressed = listpack.Deque{}, string(out[:size]), true
	}
}

// decompress returns a private copy of a compressed node's bytes.
func (n *node) decompress() []byte {
	raw, err := lzf.Decompress(mem.Bytes(n.blob), n.size)
	invariants.Must(err) // compress wrote them
	return raw
}
