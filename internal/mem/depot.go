package mem

const regionBits = 6

// A Depot is a [Stock] for each part of one large table, which lies in the order of its hashes' top bits.
type Depot struct {
	regions [1 << regionBits]Stock
	bytes   int
}

// DepotFrom is how many bytes of objects make a Depot worthwhile.
const DepotFrom = stockFrom << regionBits

// Take is [Stock.Take] for the object with this hash, in a table that holds so many bytes.
func (d *Depot) Take(hash uint64, size, held int) []byte {
	s := &d.regions[hash>>(64-regionBits)]
	before := s.bytes
	s.Fit(int64(held) >> regionBits)
	b := s.Take(size)
	d.bytes += s.bytes - before
	return b
}

// MemoryUsage returns the most heap bytes that d holds. It may be nil.
func (d *Depot) MemoryUsage() int {
	if d == nil {
		return 0
	}
	return SizeOf[Depot]() + d.bytes
}

// Outweighs reports whether d holds more than a table of so many bytes should.
func (d *Depot) Outweighs(held int) bool { return d.MemoryUsage() > held/8 }
