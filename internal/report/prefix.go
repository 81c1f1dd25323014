package report

import (
	"slices"
	"strings"

	"github.com/marrow/marrow/internal/mem"
)

const (
	wildcard = "*"

	maxNames = 1024    // in one place, before all but the heaviest quarter are folded
	maxNodes = 1 << 15 // in a tree
	// More names than this in one place are taken for ids at the end, but for those that stand out.
	manyNames = 64
)

// A prefixTree sums keys by their first parts, in bounded memory. Ids that look like ids are folded
// on the way in. Others, such as user names, give themselves away by their number, and are folded then:
// their sums move under a *, so every key is always counted once, under a pattern that it matches.
type prefixTree struct {
	separator string
	depth     int
	root      node
	nodes     int // at most so many
	buf       []byte
}

// A node is a part of some keys, after the parts of the nodes above it.
type node struct {
	name string
	Usage
	late  bool   // it came after names were folded here, and may have been one of them
	inner fanout // next parts that a separator follows
	last  fanout // next parts that end the key
}

// A fanout is the parts that were seen in one place.
type fanout struct {
	nodes  []*node
	index  map[string]*node // only if there are more than a few
	folded bool
}

func (t *prefixTree) add(key string, one Usage) {
	n := &t.root
	for depth, more := 0, true; more; depth++ {
		part := wildcard
		if more = false; depth < t.depth {
			if part = key; t.separator != "" {
				part, key, more = strings.Cut(key, t.separator)
			}
		}
		f := &n.last
		if more {
			f = &n.inner
		}
		t.buf = appendFolded(t.buf[:0], part)
		if n = f.find(mem.String(t.buf)); n == nil {
			if len(f.nodes) >= maxNames {
				t.nodes -= f.size()
				f.keepHeaviest(maxNames / 4)
				t.nodes += f.size()
			}
			n = f.obtain(string(t.buf))
			t.nodes++
		}
		n.add(one)
	}
	if t.nodes > maxNodes {
		t.shrink()
	}
}

// shrink allows ever fewer names in each place, until the tree is at most half full.
func (t *prefixTree) shrink() {
	for names := maxNames / 4; t.nodes > maxNodes/2; names /= 2 {
		t.root.walk(func(f *fanout) { f.keepHeaviest(names) })
		t.nodes = t.root.inner.size() + t.root.last.size()
	}
}

// groups ends the counting. It returns every prefix, and whether some may lack keys that are under a * instead.
func (t *prefixTree) groups() (groups []Group, approximate bool) {
	t.root.walk((*fanout).keepOutstanding)
	var list func(n *node, prefix string)
	list = func(n *node, prefix string) {
		for _, next := range n.last.nodes {
			groups, approximate = append(groups, Group{quote(prefix + next.name), next.Usage}), approximate || next.late
		}
		for _, next := range n.inner.nodes {
			approximate = approximate || next.late
			list(next, prefix+next.name+t.separator)
		}
	}
	list(&t.root, "")
	return groups, approximate
}

// walk visits each place before those below it, so visit may fold it.
func (n *node) walk(visit func(*fanout)) {
	visit(&n.last)
	visit(&n.inner)
	for _, next := range n.inner.nodes {
		next.walk(visit)
	}
}

// absorb takes over other's sums and nodes.
func (n *node) absorb(other *node) {
	n.add(other.Usage)
	n.inner.absorb(&other.inner)
	n.last.absorb(&other.last)
}

func (f *fanout) absorb(other *fanout) {
	if other.folded {
		for _, n := range f.nodes {
			n.late = n.late || n.name != wildcard && other.find(n.name) == nil
		}
	}
	for _, theirs := range other.nodes {
		ours := f.obtain(theirs.name)
		ours.late = ours.late || theirs.late
		ours.absorb(theirs)
	}
	f.folded = f.folded || other.folded
}

func (f *fanout) find(name string) *node {
	if f.index != nil {
		return f.index[name]
	}
	for _, n := range f.nodes {
		if n.name == name {
			return n
		}
	}
	return nil
}

// obtain finds a node or adds it.
func (f *fanout) obtain(name string) *node {
	const few = 8
	n := f.find(name)
	if n != nil {
		return n
	}
	n = &node{name: name, late: f.folded && name != wildcard}
	if f.nodes = append(f.nodes, n); f.index != nil {
		f.index[name] = n
	} else if len(f.nodes) > few {
		f.index = map[string]*node{}
		f.reindex()
	}
	return n
}

func (f *fanout) reindex() {
	if clear(f.index); f.index != nil {
		for _, n := range f.nodes {
			f.index[n.name] = n
		}
	}
}

func (f *fanout) size() int {
	size := len(f.nodes)
	for _, n := range f.nodes {
		size += n.inner.size() + n.last.size()
	}
	return size
}

// keepHeaviest keeps at most so many names.
func (f *fanout) keepHeaviest(names int) {
	if len(f.nodes) <= names {
		return
	}
	weights := make([]int64, len(f.nodes))
	for i, n := range f.nodes {
		weights[i] = n.Memory
	}
	slices.Sort(weights)
	bar := weights[len(weights)-names-1]
	f.fold(func(n *node) bool { return n.Memory > bar })
}

// keepOutstanding keeps, of many names, those of several keys with 0.5% of the memory here, and of one with 5%.
func (f *fanout) keepOutstanding() {
	if len(f.nodes) <= manyNames && !f.folded {
		return
	}
	var total int64
	for _, n := range f.nodes {
		total += n.Memory
	}
	f.fold(func(n *node) bool { return n.Keys > 1 && n.Memory > total/200 || n.Memory > total/20 })
}

// fold moves what is under the names that are not kept to the wildcard.
func (f *fanout) fold(keep func(*node) bool) {
	rest := f.obtain(wildcard)
	f.nodes = slices.DeleteFunc(f.nodes, func(n *node) bool {
		if n == rest || keep(n) {
			return false
		}
		rest.absorb(n)
		f.folded = true
		return true
	})
	f.nodes = slices.DeleteFunc(f.nodes, func(n *node) bool { return n.Keys == 0 })
	f.reindex()
}
