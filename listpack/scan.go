package listpack

import "github.com/marrow/marrow/internal/vector"

// A walk takes a step for each entry, and each step waits for a load. A scan looks for a value's bytes anywhere,
// a block at a time. So it soon shows that the value is absent, but what it finds may lie within another entry.

// scans reports whether a scan for a value is possible, and worth starting.
// The tag of a longer string does not give its size, so bytes that only look like one could not be decoded.
func scans(b []byte, value string) bool {
	const shortest = 384
	return len(b) >= shortest && len(b) <= vector.MaxIndexed && len(value) < tagInt13-tagStr6 && vector.IndexIsWide()
}

// scan returns the first offset from a given one on whose bytes spell want, or -1.
func scan(b []byte, at int, want Entry) int {
	tag, head := want.head()
	trio := vector.Trio{Near: 1, Far: head, Bytes: [3]byte{tag, byte(want.n), byte(head)}} // ends with the backlen
	switch n := len(want.text); {
	case n > 1:
		trio.Near, trio.Far, trio.Bytes[1], trio.Bytes[2] = n-1, n, want.text[n-2], want.text[n-1]
	case n == 1:
		trio.Far, trio.Bytes[1], trio.Bytes[2] = 2, want.text[0], 2
	case head == 1:
		trio.Bytes[1] = 1
	}
	for ; ; at++ {
		if at = trio.Index(b, at); at < 0 || holds(b, at, want) {
			return at
		}
	}
}

// leadsRecord reports whether a record of stride entries starts at an offset. It walks from the nearer of
// the end and an earlier record, at.
func leadsRecord(b []byte, at, offset, stride int) bool {
	steps := uint32(0)
	if 5*(offset-at) < 3*(len(b)-offset) { // a step back is the quicker
		for ; at < offset; steps++ {
			at = after(b, at)
		}
	} else {
		for at = len(b) - 1; at > offset; steps++ {
			at = before(b, at)
		}
	}
	return at == offset && (stride <= 1 || steps%uint32(stride) == 0)
}
