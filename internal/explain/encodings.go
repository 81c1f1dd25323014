package explain

import (
	"errors"
	"strconv"
	"strings"

	"github.com/marrow/marrow/inspect"
	"github.com/marrow/marrow/object"
)

func teachEncodings(l *Lesson) error {
	cfg := object.DefaultConfig()

	s := l.step("A word ends a set of integers")
	set := object.NewSet(cfg)
	set.AddAll("7", "42", "1000")
	from := watchValue(s, set, func() { set.Add("many") })
	s.Notice = english.Sprintf("A value starts in the smallest encoding that can hold it. An %s has no place for text, so one word makes the set a %s.",
		from, set.Encoding())

	s = l.step("One long value converts a hash")
	hash := object.NewHash(cfg)
	hash.SetAll("name", "Ada", "born", "1815")
	long := strings.Repeat("x", cfg.HashMaxListpackValue+1)
	from = watchValue(s, hash, func() { hash.Set("bio", long) })
	s.Notice = english.Sprintf("A %s takes values of up to %d bytes. One of %d makes the whole hash a %s, however few fields it has.",
		from, cfg.HashMaxListpackValue, len(long), hash.Encoding())

	err := encodingThresholds(l.step("Every collection converts as it grows"), cfg)
	encodingTradeOff(l.step("Compact is small, and slow to search"), cfg)
	l.Redis = "The encodings' names and thresholds are Redis's, so OBJECT ENCODING gives the same answers. " +
		"The large encodings are laid out differently: see the topics rehash and skiplist."
	return err
}

// watchValue returns the encoding that v had.
func watchValue(s *Step, v object.Value, act func()) object.Encoding {
	from, held, before := v.Encoding(), v.MemoryUsage(), inspect.Value(v)
	act()
	s.showPair(before, withoutTags(inspect.Value(v)))
	s.compare(string(from), cost("Bytes held", whole, held))
	s.compare(string(v.Encoding()), cost("Bytes held", whole, v.MemoryUsage()))
	return from
}

// withoutTags drops what depends on a hash table's seed, which a value picks at random.
func withoutTags(p inspect.Picture) inspect.Picture {
	for _, f := range p.Figures {
		if buckets, ok := f.(inspect.Slots); ok {
			for _, row := range buckets.Rows {
				for i, c := range row.Cells {
					_, row.Cells[i].Note, _ = strings.Cut(c.Note, " ")
				}
			}
			buckets.Caption = "Buckets, with each field over its value"
			p.Figures = []inspect.Figure{buckets}
		}
	}
	return p
}

// A collection is a value, and how to add and remove its item of some number.
type collection struct {
	name        string
	value       object.Value
	add, remove func(i int)
}

// cycle grows c until it converts, and shrinks it until it converts back or has one item left.
func (c collection) cycle() []inspect.Cell {
	c.add(0)
	compact := c.value.Encoding()
	for c.value.Encoding() == compact {
		c.add(c.value.Len())
	}
	row := []string{c.name, string(compact), string(c.value.Encoding()), english.Sprint(c.value.Len()), "never"}
	for c.value.Len() > 1 && c.value.Encoding() != compact {
		if c.remove(c.value.Len() - 1); c.value.Encoding() == compact {
			row[len(row)-1] = english.Sprint(c.value.Len())
		}
	}
	return cells(row...)
}

func encodingThresholds(s *Step, cfg object.Config) (err error) {
	hash, numbers, words := object.NewHash(cfg), object.NewSet(cfg), object.NewSet(cfg)
	sorted, list := object.NewZSet(cfg), object.NewList(cfg)
	word := func(i int) string { return "item:" + strconv.Itoa(10_000+i) }
	score := func(i int) {
		_, failed := sorted.Add(word(i), float64(i))
		err = errors.Join(err, failed)
	}
	s.show(picture("", inspect.Table{
		Header: []string{"Type", "Starts as", "Becomes", "At item", "Back at"},
		Rows: each([]collection{
			{"hash", hash, func(i int) { hash.Set(word(i), "v") }, func(i int) { hash.Delete(word(i)) }},
			{"set of integers", numbers, func(i int) { numbers.Add(strconv.Itoa(i)) }, func(i int) { numbers.Remove(strconv.Itoa(i)) }},
			{"set of words", words, func(i int) { words.Add(word(i)) }, func(i int) { words.Remove(word(i)) }},
			{"sorted set", sorted, score, func(i int) { sorted.Remove(word(i)) }},
			{"list", list, func(i int) { list.PushBack(word(i)) }, func(int) { list.PopBack() }},
		}, collection.cycle),
	}))
	s.Notice = english.Sprintf("Each of these was grown an item at a time until it converted, and then shrunk. "+
		"Only a list comes back, and not at once, so that it cannot flap; its limit is in bytes, and these items have %d.", len(word(0)))
	return err
}

func encodingTradeOff(s *Step, cfg object.Config) {
	fields := numbered("field:", cfg.HashMaxListpackEntries)
	never := cfg
	never.HashMaxListpackEntries = 0
	for _, hash := range []*object.Hash{object.NewHash(cfg), object.NewHash(never)} {
		for _, field := range fields {
			hash.Set(field, "value")
		}
		s.compare(string(hash.Encoding()), cost("Bytes a field", tenths, ratio(hash.MemoryUsage(), len(fields))),
			cost("Time to get a field", nanos, timeEach(fields, func(field string) { hash.Get(field) })))
	}
	s.Notice = english.Sprintf("Here is one hash of %d fields in each encoding. A listpack has no index to pay for, so a lookup walks its entries; "+
		"the threshold bounds that walk.", len(fields))
}
