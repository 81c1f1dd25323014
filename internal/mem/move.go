package mem

// The collector never moves an object, so one survivor keeps its whole span of memory in use.
// A copy goes to a span that is being filled, and the old span is freed with its last object.

// MaxCopy is the most bytes that one step of a compaction copies to give back spare room.
const MaxCopy = 1 << 20

// SharesSpan reports whether an object of n bytes lies among others, so that moving it can free more than itself.
func SharesSpan(n int) bool { return n > 0 && n <= maxSmall }

// Move returns a copy of the pointer-free allocation of n bytes at p, or p if that has its span to itself.
// It also returns the bytes copied.
func (p Ptr) Move(n int) (Ptr, int) {
	if !SharesSpan(n) {
		return p, 0
	}
	b := make([]byte, n)
	copy(b, p.Bytes(n))
	return Base(b), n
}
