package explain

import (
	"strconv"

	"github.com/marrow/marrow/dict"
	"github.com/marrow/marrow/inspect"
)

func teachRehash(l *Lesson) error {
	d := newGrowingDict()
	for range 11 {
		d.add()
	}
	s := l.step("A key's hash picks a bucket")
	s.watch(func() inspect.Picture { return only[inspect.Slots](inspect.Dict(d.Dict)) }, d.add)
	s.Notice = "Each entry has a one-byte tag from its hash, so a lookup compares a bucket's tags at once and reads only a key that matches. " +
		"A key whose bucket is full goes in the next with room."
	s.measure(cost("Keys", whole, d.Len()), cost("Buckets", whole, len(d.Layout().Buckets)))

	rehashInSteps(l, d)
	rehashAtScale(l.step("No write pays for the whole table"))
	rehashUnderScan(l.step("A scan is not upset by a resize"))
	l.Redis = "Redis chains its entries, doubles its table, and moves buckets on reads too; its SCAN may repeat a key. " +
		"marrow keeps entries in the buckets, grows by less at a time, and moves them only on writes and sweeps, so that readers can share a lock."
	return nil
}

// growingDict holds the keys k0, k1 and so on.
type growingDict struct{ *dict.Dict[string, struct{}] }

func newGrowingDict() growingDict { return growingDict{dict.NewSeeded[string, struct{}](seed)} }

func (d growingDict) add() { d.Set("k"+strconv.Itoa(d.Len()), struct{}{}) }

// showAdd draws the buckets' loads around one write, and returns the layout after it.
func (d growingDict) showAdd(s *Step) dict.Layout {
	before := only[inspect.Grid](inspect.Dict(d.Dict))
	d.add()
	s.showPair(before, only[inspect.Grid](inspect.Dict(d.Dict)))
	return d.Layout()
}

func (d growingDict) findable() int {
	return countIf(numbered("k", d.Len()), func(key string) bool {
		_, found := d.Get(key)
		return found
	})
}

// keysAtResize returns the number of the first key to start a resize that takes several writes.
func keysAtResize() int {
	const leastBuckets = 48
	for d, resizing := newGrowingDict(), false; ; {
		d.add()
		layout := d.Layout()
		if !resizing && layout.Next != nil && len(layout.Buckets) >= leastBuckets {
			return d.Len()
		}
		resizing = layout.Next != nil
	}
}

func rehashInSteps(l *Lesson, d growingDict) {
	for last := keysAtResize() - 1; d.Len() < last; {
		d.add()
	}
	s := l.step("A full table starts a second array")
	before := d.showAdd(s)
	s.Notice = english.Sprintf("Key number %d finds the %d buckets nearly full, and starts a move to %d. "+
		"That write does not finish the job: both arrays are now in use.", d.Len(), len(before.Buckets), len(before.Next))

	s = l.step("Each write moves a few buckets")
	after := d.showAdd(s)
	s.Notice = english.Sprintf("The next write empties %d more buckets into the new array. "+
		"Both are in order of hash, so one frontier says which holds a key, and a lookup searches only that one.", after.Moved-before.Moved)
	s.measure(cost("Buckets moved so far", whole, after.Moved), cost("Buckets to go", whole, len(after.Buckets)-after.Moved),
		cost("Keys", whole, d.Len()), cost("Keys found by a lookup", whole, d.findable()))
}

func rehashAtScale(s *Step) {
	const leastKeys = 20_000
	hash, moved := dict.Hasher[int](seed), 0
	rehash := func(key *int) uint64 { // a table hashes an entry only to move it
		moved++
		return hash(*key)
	}
	table := dict.NewTable(rehash)
	add := func() { table.Insert(hash(table.Len()), table.Len()) }
	for table.Len() < leastKeys || table.Rehashing() || table.Len() < table.Cap() {
		add()
	}
	moved = 0
	add()
	started, first := table.Clone(rehash), moved
	writes, most := 1, first
	for ; table.Rehashing(); writes++ {
		before := moved
		add()
		most = max(most, moved-before)
	}
	elapsed := timeOnce(func() func() {
		t := started.Clone(rehash)
		moved = first
		return func() {
			for t.Rehashing() {
				t.Rehash()
			}
		}
	})
	column := func(name string, writes, most int) {
		s.compare(name, cost("Writes that share the work", whole, writes), cost("Most entries moved by one", whole, most),
			cost("Mean delay to each", nanos, elapsed/float64(writes)))
	}
	column("In steps", writes, most)
	column("All at once", 1, moved)
	s.Notice = english.Sprintf("Growing a table of %d keys is spread over %d writes, and none moves more than %d entries. "+
		"Done at once, the same work would stall one caller, and all who wait for its lock.", started.Len(), writes, most)
}

func rehashUnderScan(s *Step) {
	const keys, addedEachCall = 1000, 20
	d := newGrowingDict()
	for range keys {
		d.add()
	}
	before, seen := len(d.Layout().Buckets), map[string]int{}
	visit := func(key string, _ struct{}) { seen[key]++ }
	for cursor := d.Scan(0, visit); cursor != 0; cursor = d.Scan(cursor, visit) {
		for range min(addedEachCall, 5*keys-d.Len()) {
			d.add()
		}
	}
	visits := each(numbered("k", keys), func(key string) int { return seen[key] })
	s.Notice = english.Sprintf("While a scan of %d keys was under way, writes took the table from %d buckets to %d. "+
		"The cursor is a place among the hashes, not a bucket's number, so it means the same at every size.", keys, before, len(d.Layout().Buckets))
	s.measure(
		cost("Keys seen once", whole, countIf(visits, func(n int) bool { return n == 1 })),
		cost("Keys missed", whole, countIf(visits, func(n int) bool { return n == 0 })),
		cost("Keys repeated", whole, countIf(visits, func(n int) bool { return n > 1 })))
}
