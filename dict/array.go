package dict

import "github.com/marrow/marrow/internal/mem"

// 1024 buckets of any entry type fill whole allocator pages.
const (
	pageBits = 10
	pageLen  = 1 << pageBits

	positions = 1 << 32
)

func position(hash uint64) uint64 { return hash >> 32 }

// array is a run of buckets whose pages are allocated on first use. It does not
// wrap around: entries that spill past the last home lengthen it.
type array[E any] struct {
	pages  [][]bucket[E]
	homes  int
	extent int // buckets from here on have never been used
	bytes  int // in pages and their directory
}

// homesFor returns the number of home buckets that n entries fill to about 7/10.
func homesFor[E any](n int) int {
	total := n/28*5 + n%28*5/28 + 1
	if total < pageLen {
		total = n/6 + 1 // rounding up to a size class adds the rest, on average
	}
	total = total&^(pageLen-1) + fit[E](total&(pageLen-1))
	return max(total-spare(total), n/growAt+1)
}

// spare is the room left after the last home, so that a spill seldom reallocates.
func spare(homes int) int { return min((homes+8)/16, 4) }

// fit rounds a page's length up to use the whole of its allocation.
func fit[E any](n int) int {
	for n < pageLen && pageBytes[E](n+1) == pageBytes[E](n) {
		n++
	}
	return n
}

func pageBytes[E any](n int) int { return mem.ScanSize(n * mem.SizeOf[bucket[E]]()) }

func newArray[E any](homes int) array[E] {
	a := array[E]{homes: homes}
	a.lengthen((homes + spare(homes) + pageLen - 1) / pageLen)
	return a
}

func directoryBytes(pages int) int { return mem.ScanSize(pages * mem.SizeOf[[]byte]()) }

func (a *array[E]) lengthen(pages int) {
	longer := make([][]bucket[E], pages)
	copy(longer, a.pages)
	a.bytes += directoryBytes(pages) - directoryBytes(len(a.pages))
	a.pages = longer
}

func (a *array[E]) home(pos uint64) int { return int(pos * uint64(a.homes) >> 32) }

// start returns the first position whose home is bucket i or later.
func (a *array[E]) start(i int) uint64 {
	return min((uint64(i)<<32+uint64(a.homes)-1)/uint64(a.homes), positions)
}

// at returns bucket i, or nil if it has no memory and so is empty.
func (a *array[E]) at(i int) *bucket[E] {
	if p := uint(i) >> pageBits; p < uint(len(a.pages)) {
		if page, j := a.pages[p], uint(i)&(pageLen-1); j < uint(len(page)) {
			return &page[j]
		}
	}
	return nil
}

// allocate gives bucket i memory.
func (a *array[E]) allocate(i int) *bucket[E] {
	p := i >> pageBits
	if p >= len(a.pages) {
		a.lengthen(p + 1)
	}
	page := make([]bucket[E], fit[E](min(max(a.homes+spare(a.homes), i+1)-p*pageLen, pageLen)))
	if i > a.extent+bucketSize { // a resize goes in order, and so spreads the faults over its steps: see place
		clear(page) // fresh memory faults twice if it is read before it is written
	}
	copy(page, a.pages[p])
	a.setPage(p, page)
	return &page[i&(pageLen-1)]
}

// adopt takes an emptied page as the next that the array will need, unless it has that one.
// Four fifths of a grown table are then made of the old one, and never trouble the collector.
func (a *array[E]) adopt(page []bucket[E]) {
	if p := (a.extent + pageLen - 1) / pageLen; (p+1)*pageLen <= a.homes && a.pages[p] == nil {
		a.setPage(p, page)
	}
}

func (a *array[E]) setPage(p int, page []bucket[E]) {
	a.bytes += pageBytes[E](len(page)) - pageBytes[E](len(a.pages[p]))
	a.pages[p] = page
}

// place stores e in the first bucket with room, from its home on.
func (a *array[E]) place(hash uint64, e E) Slot {
	home := a.home(position(hash))
	for i := home; ; i++ {
		b := a.at(i)
		if b == nil {
			b = a.allocate(i)
		}
		if i >= a.extent {
			b.tags, a.extent = 0, i+1 // as it was, but a write must come first
		}
		if !b.tags.full() {
			return SlotOf(i, b.push(tagOf(hash).at(i-home), e))
		}
	}
}

// remove deletes entry k of bucket i. Entries that spilled past that bucket
// would now be out of a search's reach, so one is pulled back, and so on down the run.
func (a *array[E]) remove(i, k int, hash func(*E) uint64) {
	hole := a.at(i)
	more := hole.tags.full()
	hole.remove(k)
	for j := i + 1; more; j++ {
		b := a.at(j)
		if b == nil {
			return
		}
		more = b.tags.full()
		for m := b.tags.displaced(); m != 0; m = m.rest() {
			k := m.first()
			t := b.tags.get(k)
			home := j - t.distance()
			if t.distance() == maxDistance {
				home = a.home(position(hash(&b.entries[k])))
			}
			if home <= i {
				hole.push(t.at(i-home), b.entries[k])
				b.remove(k)
				hole, i = b, j
				break
			}
		}
	}
}
