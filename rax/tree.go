package rax

import "strings"

// Tree maps strings to values, in the order of the strings' bytes. It must not be copied once in use.
type Tree[V any] struct {
	root   node[V]
	length int
	nodes  int // as NodeCount counts them, apart from the root
	bytes  int
}

// New returns an empty tree.
func New[V any]() *Tree[V] { return new(Tree[V]) }

// Len returns the number of keys.
func (t *Tree[V]) Len() int { return t.length }

// NodeCount returns the number of nodes as Redis counts them, to whom a run is a node of its own.
func (t *Tree[V]) NodeCount() int { return 1 + t.nodes }

// MemoryUsage returns the heap bytes held, apart from the Tree itself and what values point to.
func (t *Tree[V]) MemoryUsage() int { return t.bytes }

// Get returns the value of a key.
func (t *Tree[V]) Get(key string) (value V, ok bool) {
	if n, _, _ := t.find(key); n != nil {
		return n.value, true
	}
	return value, false
}

// find returns a key's node or nil, and its place among its parent's children. The root has no parent.
func (t *Tree[V]) find(key string) (n, parent *node[V], i int) {
	for n = &t.root; n.run == "" || strings.HasPrefix(key, n.run); {
		key = key[len(n.run):]
		if key == "" {
			if !n.isKey {
				break
			}
			return n, parent, i
		}
		var found bool
		if i, found = n.children.search(key[0]); !found {
			break
		}
		n, parent, key = &n.children.nodes[i], n, key[1:]
	}
	return nil, nil, 0
}

// Set stores a value, and reports whether the key is new.
func (t *Tree[V]) Set(key string, value V) bool {
	n := t.reach(key)
	added := !n.isKey
	n.value, n.isKey = value, true
	if added {
		t.length++
	}
	t.verify()
	return added
}

// reach returns the node at which a key ends, after making it if need be.
func (t *Tree[V]) reach(key string) *node[V] {
	n := &t.root
	for t.length > 0 {
		at := shared(key, n.run)
		if at < len(n.run) {
			t.split(n, at)
		}
		if at == len(key) {
			return n
		}
		edge := key[at]
		key = key[at+1:]
		i, found := n.children.search(edge)
		if !found {
			n = t.addChild(n, i, edge)
			break
		}
		n = &n.children.nodes[i]
	}
	t.setRun(n, keep(key))
	return n
}

// Delete removes a key, and reports whether it was there.
func (t *Tree[V]) Delete(key string) bool {
	n, parent, i := t.find(key)
	switch {
	case n == nil:
		return false
	case n.children != nil:
		n.value, n.isKey = *new(V), false
		t.join(n)
	case parent != nil:
		t.removeChild(parent, i)
		t.join(parent)
	default:
		t.setRun(n, "")
		t.root = node[V]{}
	}
	t.length--
	t.verify()
	return true
}
