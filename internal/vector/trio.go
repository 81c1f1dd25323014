package vector

// A Trio is three bytes at fixed distances: the first, and those that lie Near and Far after it. Near is at most Far.
type Trio struct {
	Near, Far int
	Bytes     [3]byte
}

const (
	trioBlock = 32

	// MaxIndexed is the most bytes for one call of [Trio.Index], which cannot be preempted.
	MaxIndexed = 128 << 10
)

// IndexIsWide reports whether [Trio.Index] takes a block of bytes at a time. If not, it is slower than skipping through them.
func IndexIsWide() bool { return wide }

// Index returns the first offset from a given one on at which the trio starts, or -1.
func (t *Trio) Index(b []byte, from int) int {
	if wide && len(b)-t.Far >= trioBlock {
		return indexWide(t, b, from)
	}
	return indexBytes(t, b, from)
}

func indexBytes(t *Trio, b []byte, from int) int {
	for i := from; i+t.Far < len(b); i++ {
		if t.Bytes == [3]byte{b[i], b[i+t.Near], b[i+t.Far]} {
			return i
		}
	}
	return -1
}
