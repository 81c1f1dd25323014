package bloom

// A nest is a table of buckets in which each fingerprint has two homes.
type nest interface {
	partner(bucket int, mark uint64) int
	place(bucket int, mark uint64) (slot int)
	swap(slot int, mark uint64) uint64
}

// A walk picks the fingerprints that one key displaces. The key alone decides, so it can be retraced.
type walk struct {
	dice  uint64
	slots int // in a bucket
}

func walkFrom(bucket int, mark uint64, slots int) walk {
	return walk{remix(mark<<32 + uint64(bucket)), slots}
}

func (w walk) pick(bucket, kick int) int {
	return bucket*w.slots + reduce(remix(remix(w.dice+uint64(kick))), w.slots)
}

// displace makes room in a full bucket by moving fingerprints to their other buckets. It returns the free
// slot that it reached, and after how many kicks. If there is none it returns -1, and has changed nothing.
func (w walk) displace(n nest, bucket int, mark uint64, most int) (slot, kicks int) {
	for kick := range most {
		mark = n.swap(w.pick(bucket, kick), mark)
		bucket = n.partner(bucket, mark)
		if slot := n.place(bucket, mark); slot >= 0 {
			return slot, kick + 1
		}
	}
	w.retrace(n, bucket, mark, most)
	return -1, 0
}

// retrace takes back so many kicks, the last of which sent mark to bucket.
func (w walk) retrace(n nest, bucket int, mark uint64, kicks int) {
	for kick := kicks - 1; kick >= 0; kick-- {
		bucket = n.partner(bucket, mark)
		mark = n.swap(w.pick(bucket, kick), mark)
	}
}
