package mem

// The collector marks an object in bits that lie at the end of its 8 KiB span. Objects that are allocated as they
// come, and reached through a hash table, therefore cost it a cache miss each. If each part of the table has spans
// mostly to itself, their bits stay in the cache while that part is scanned, and marking is several times faster.

// A Stock allocates the small, pointer-free objects of one part of a table a run at a time, so that they lie side by side.
// Each is still an object of its own, and keeps no other alive. The zero Stock, and a nil one, allocate them one by one.
type Stock struct {
	budget  int // bytes, which the shelves share
	bytes   int // that the shelves hold when full
	shelves []shelf
}

type shelf struct {
	size int
	left []Ptr
}

const (
	largestStocked = 512       // spans of larger objects hold too few for it to matter
	stockFrom      = 256 << 10 // bytes in a part; the marks of a smaller table stay in the cache anyway
	heldPerBudget  = 128
	heldPerStock   = 16 // however the budget was shared as sizes turned up, the shelves come to less
)

// Fit tells s how many bytes its part of the table holds. It keeps a small share of that in hand.
func (s *Stock) Fit(held int64) {
	if s.budget = 0; held >= stockFrom {
		s.budget = int(min(held/heldPerBudget, 1<<20))
	}
	if int64(s.bytes)*heldPerStock > held {
		s.Empty()
	}
}

// Pause has s allocate one by one until the next [Stock.Fit], and so grow no more.
func (s *Stock) Pause() { s.budget = 0 }

// Empty gives up the objects in hand.
func (s *Stock) Empty() { s.bytes, s.shelves = 0, nil }

// MemoryUsage returns the most heap bytes that s has in hand.
func (s *Stock) MemoryUsage() int { return s.bytes }

// Stocks reports whether objects of a size come in runs.
func (s *Stock) Stocks(size int) bool {
	return s != nil && s.budget > 0 && size <= largestStocked
}

// Take is [Dirty] for a size that [Size] has given.
func (s *Stock) Take(size int) []byte {
	if !s.Stocks(size) {
		return Dirty(size)
	}
	sh := s.shelfFor(size)
	if len(sh.left) == 0 {
		s.restock(sh)
	}
	last := len(sh.left) - 1
	p := sh.left[last]
	sh.left = sh.left[:last]
	return p.Bytes(size)
}

// Give offers s an object that nothing refers to.
func (s *Stock) Give(p Ptr, size int) {
	if !s.Stocks(size) {
		return
	}
	if sh := s.shelfFor(size); len(sh.left) < cap(sh.left) {
		sh.left = append(sh.left, p)
	}
}

func (s *Stock) shelfFor(size int) *shelf {
	for i := range s.shelves {
		if s.shelves[i].size == size {
			return &s.shelves[i]
		}
	}
	s.shelves = append(s.shelves, shelf{size: size})
	s.bytes += SizeOf[shelf]()
	return &s.shelves[len(s.shelves)-1]
}

func (s *Stock) restock(sh *shelf) {
	if n := max(min(s.budget/len(s.shelves), pageSize)/sh.size, 1); n > cap(sh.left)+cap(sh.left)/4 {
		s.bytes += (n - cap(sh.left)) * (sh.size + SizeOf[Ptr]())
		sh.left = make([]Ptr, n)
	}
	sh.left = sh.left[:cap(sh.left)]
	for i := range sh.left {
		b := make([]byte, sh.size)
		b[0] = 1 // fresh memory faults twice if it is read before it is written, and a nil check reads
		sh.left[len(sh.left)-1-i] = Base(b)
	}
}
