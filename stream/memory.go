package stream

import (
	"github.com/marrow/marrow/internal/mem"
	"github.com/marrow/marrow/listpack"
	"github.com/marrow/marrow/rax"
)

// sizeOf returns the heap bytes of a T and a copy of its name.
func sizeOf[T any](name string) int { return mem.ScanSize(mem.SizeOf[T]()) + mem.Size(len(name)) }

func treeSize[V any](t *rax.Tree[V]) int {
	if t == nil {
		return 0
	}
	return sizeOf[rax.Tree[V]]("") + t.MemoryUsage()
}

var streamSize = sizeOf[Stream]("")

// MemoryUsage returns the heap bytes held, groups and all.
func (s *Stream) MemoryUsage() int {
	return streamSize + s.bytes + s.nodes.MemoryUsage() + treeSize(s.groups) + s.ledger.memoryUsage()
}

// Growth returns about how much adding an entry would raise [Stream.MemoryUsage].
func (s *Stream) Growth(values ...string) int {
	text, size := measure(values)
	if size > listpack.MaxSize {
		return 0 // it will be refused
	}
	if s.isFull(int(text), int(size)) {
		return sizeOf[node]("") + max(int(size), s.nextRoom())
	}
	return int(text) + 2*len(values)
}
