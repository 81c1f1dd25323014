package rax

// First returns the lowest key and its value. Like all the methods that find a key, it builds that
// key in buf if there is room, so that a caller who brings a buffer causes no allocation.
func (t *Tree[V]) First(buf []byte) (key []byte, value V, ok bool) { return t.root.lowest(buf[:0]) }

// Last returns the highest key and its value.
func (t *Tree[V]) Last(buf []byte) (key []byte, value V, ok bool) { return t.root.highest(buf[:0]) }

// Ceiling returns the lowest key that is not below the given one.
func (t *Tree[V]) Ceiling(buf []byte, key string) (found []byte, value V, ok bool) {
	return t.above(buf[:0], key, true)
}

// Higher returns the lowest key that is above the given one.
func (t *Tree[V]) Higher(buf []byte, key string) (found []byte, value V, ok bool) {
	return t.above(buf[:0], key, false)
}

// Floor returns the highest key that is not above the given one.
func (t *Tree[V]) Floor(buf []byte, key string) (found []byte, value V, ok bool) {
	return t.below(buf[:0], key, true)
}

// Lower returns the highest key that is below the given one.
func (t *Tree[V]) Lower(buf []byte, key string) (found []byte, value V, ok bool) {
	return t.below(buf[:0], key, false)
}

// lowest appends to the path that leads to n the rest of the lowest key at or under it.
func (n *node[V]) lowest(path []byte) ([]byte, V, bool) {
	for path = append(path, n.run...); !n.isKey && n.children != nil; {
		n = &n.children.nodes[0]
		path = append(append(path, n.edge), n.run...)
	}
	return path, n.value, n.isKey
}

func (n *node[V]) highest(path []byte) ([]byte, V, bool) {
	for path = append(path, n.run...); n.children != nil; {
		n = &n.children.nodes[len(n.children.nodes)-1]
		path = append(append(path, n.edge), n.run...)
	}
	return path, n.value, n.isKey
}

// above follows the key down, and remembers the last place at which it could have turned right.
func (t *Tree[V]) above(buf []byte, key string, orEqual bool) (found []byte, value V, ok bool) {
	var turn *node[V]
	turnAt := 0
	for n, at := &t.root, 0; ; {
		rest := key[at:]
		if same := shared(rest, n.run); same < len(n.run) {
			if same == len(rest) || n.run[same] > rest[same] {
				return n.lowest(append(buf, key[:at]...))
			}
			break
		}
		if len(rest) == len(n.run) {
			if orEqual {
				return n.lowest(append(buf, key[:at]...))
			}
			if n.children != nil {
				turn, turnAt = &n.children.nodes[0], len(key)
			}
			break
		}
		at += len(n.run)
		i, onward := n.children.search(key[at])
		right := i
		if onward {
			right++
		}
		if right < n.children.len() {
			turn, turnAt = &n.children.nodes[right], at
		}
		if !onward {
			break
		}
		n, at = &n.children.nodes[i], at+1
	}
	if turn == nil {
		return buf, value, false
	}
	return turn.lowest(append(append(buf, key[:turnAt]...), turn.edge))
}

// below follows the key down, and remembers the last place at which it could have turned left, or stopped.
func (t *Tree[V]) below(buf []byte, key string, orEqual bool) (found []byte, value V, ok bool) {
	var best *node[V]
	bestAt, stop := 0, false
	for n, at := &t.root, 0; ; {
		rest := key[at:]
		if same := shared(rest, n.run); same < len(n.run) {
			if same < len(rest) && n.run[same] < rest[same] {
				return n.highest(append(buf, key[:at]...))
			}
			break
		}
		at += len(n.run)
		if n.isKey && (orEqual || at < len(key)) {
			best, bestAt, stop = n, at, true
		}
		if at == len(key) {
			break
		}
		i, onward := n.children.search(key[at])
		if i > 0 {
			best, bestAt, stop = &n.children.nodes[i-1], at, false
		}
		if !onward {
			break
		}
		n, at = &n.children.nodes[i], at+1
	}
	switch buf = append(buf, key[:bestAt]...); {
	case best == nil:
		return buf, value, false
	case stop:
		return buf, best.value, true
	}
	return best.highest(append(buf, best.edge))
}
