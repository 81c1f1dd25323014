package store

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/marrow/marrow/internal/num"
	"github.com/marrow/marrow/object"
)

// ErrSortNotNumber means that a [Sort] without Alpha met text that is not a number. It wraps [ErrNotFloat].
var ErrSortNotNumber = fmt.Errorf("%w: sort it with Alpha", ErrNotFloat)

var errSortTooLarge = invalid("the Get patterns would return more than 16777216 values beyond one for each item")

// Sort holds the options of SORT. With none, it puts numbers in ascending order.
//
// A pattern names a string for each item: the first * stands for the item, and "user:*->age" is a
// field of a hash. A sort with such a pattern locks the whole store, so inside a
// transaction it needs [DB.AtomicAll].
type Sort struct {
	// By is a pattern for what to compare in place of each item; a missing number is 0.
	// One with no * keeps the collection's own order.
	By string
	// Get holds patterns for what to return in place of each item; "#" is the item itself.
	Get []string

	Offset, Count int64 // skip Offset items, and take at most Count, where 0 means all
	Order         Order
	Alpha         bool // compare bytes rather than numbers
}

// Unsorted reports whether By keeps the collection's own order.
func (s *Sort) Unsorted() bool { return s.By != "" && !strings.Contains(s.By, "*") }

// sorter is a Sort that has been checked.
type sorter struct {
	by            sortPattern
	get           []sortPattern
	offset, count int64
	direction     int
	alpha         bool
	unsorted      bool
	storing       bool
}

func (s *Sort) check() (sorter, error) {
	direction, err := s.Order.direction()
	job := sorter{
		by: parseSortPattern(s.By), get: make([]sortPattern, len(s.Get)),
		offset: max(s.Offset, 0), count: s.Count, direction: cmp.Or(direction, 1), alpha: s.Alpha,
	}
	if job.unsorted = s.Unsorted(); s.Count <= 0 {
		job.count = math.MaxInt64
	}
	for i, pattern := range s.Get {
		job.get[i] = parseSortPattern(pattern)
	}
	return job, err
}

// locks returns the keys, or nil if a pattern may name any key in the store.
func (s *sorter) locks(keys ...string) []string {
	if s.by.starred || slices.ContainsFunc(s.get, func(p sortPattern) bool { return p.starred }) {
		return nil
	}
	return keys
}

// Sort returns the items of a list, set or sorted set in order. What a Get pattern does not find is "".
func (c *commands) Sort(key string, sort Sort) ([]string, error) {
	items, _, err := c.sortKey(key, &sort)
	return items, err
}

// SortRO is [DB.Sort], which never writes.
func (c *commands) SortRO(key string, sort Sort) ([]string, error) { return c.Sort(key, sort) }

// SortValues is [DB.Sort] that tells what a Get pattern did not find from an empty string.
func (c *commands) SortValues(key string, sort Sort) ([]Maybe[string], error) {
	items, missing, err := c.sortKey(key, &sort)
	if err != nil {
		return nil, err
	}
	values := make([]Maybe[string], len(items))
	for i, item := range items {
		values[i] = Maybe[string]{item, missing == nil || !missing[i]}
	}
	return values, nil
}

func (c *commands) sortKey(key string, sort *Sort) (items []string, missing []bool, err error) {
	s, err := sort.check()
	if err == nil {
		err = c.transact(s.locks(key), shared, func(c *commands) (err error) {
			items, missing, err = s.run(c, key)
			return err
		})
	}
	return items, missing, err
}

// SortStore replaces destination with a list of the result of [DB.Sort], and returns its length.
// So that the list is the same every time, a set that By leaves unsorted is sorted with Alpha.
func (c *commands) SortStore(key, destination string, sort Sort) (n int64, err error) {
	s, err := sort.check()
	if err != nil {
		return 0, err
	}
	s.storing = true
	err = c.transact(s.locks(key, destination), exclusive, func(c *commands) error {
		c.spare(key, destination)
		items, _, err := s.run(c, key)
		if err != nil {
			return err
		}
		size := 0
		for _, item := range items {
			size = min(size+len(item), math.MaxInt32-object.MaxStringLen)
		}
		// A Get pattern can repeat one large value many times, so ask before copying.
		if e := c.engine; e.budget.bounded && !e.canHold(tally{bytes: int64(size), keys: 1}) && size > len(items)*num.MaxIntLen {
			return errCannotFit
		}
		list := lists.empty(c)
		list.PushBack(items...)
		if err = lists.replace(c, destination, "sortstore", &list); err == nil {
			n = int64(len(items))
		}
		return err
	})
	return n, err
}

// spare keeps a command that has locked the whole store from evicting its own keys.
func (c *commands) spare(keys ...string) {
	if t := c.tx; t.mode == exclusive && t.keys == nil && c.engine.budget.bounded {
		for _, key := range keys {
			t.keep = append(t.keep, identity(c.engine.hash(key), c.db))
		}
		t.keep, t.own = t.keep.sorted(), Some(c.measure(keys))
	}
}

func (s sorter) run(c *commands, key string) (values []string, missing []bool, err error) {
	items, err := s.load(c, key)
	if err == nil && !s.unsorted {
		items, err = s.arrange(c, items)
	}
	if err != nil || len(s.get) == 0 {
		items, err = orEmpty(items, err)
		return items, nil, err
	}
	if int64(len(items))*int64(len(s.get)-1) > MaxRepeats {
		return nil, nil, errSortTooLarge
	}
	values, missing = make([]string, 0, len(items)*len(s.get)), make([]bool, 0, len(items)*len(s.get))
	for _, item := range items {
		for i := range s.get {
			value := s.get[i].lookUp(c, item)
			values, missing = append(values, value.Value), append(missing, !value.OK)
		}
	}
	return values, missing, nil
}

// window returns the positions that the limit selects among n.
func (s *sorter) window(n int) (from, to int) {
	from = int(min(s.offset, int64(n)))
	return from, from + int(min(s.count, int64(n-from)))
}

// load returns all of a key's items, or if they are to stay unsorted, just those that are wanted.
func (s *sorter) load(c *commands, key string) (items []string, err error) {
	l, err := c.read(key)
	if err != nil {
		return nil, ignoreMissing(err)
	}
	defer l.done()
	if typ := typeOf(l.entry); typ != object.TypeList && typ != object.TypeSet && typ != object.TypeZSet {
		return nil, ErrWrongType
	}
	value := c.engine.objectOf(l.entry)
	if value.Type() == object.TypeSet && s.unsorted && s.storing {
		s.unsorted, s.alpha = false, true
	}
	n, backward := value.Len(), s.unsorted && s.direction < 0 && value.Type() != object.TypeSet
	from, to := 0, n
	if s.unsorted {
		from, to = s.window(n)
	}
	if from == to {
		return nil, nil
	} else if backward {
		from, to = n-to, n-from
	}
	switch value := value.(type) {
	case *object.List:
		items = value.Range(from, to-1)
	case *object.ZSet:
		items = value.AppendMembers(nil, ByRank(int64(from), int64(to-1)))
	case *object.Set:
		items = slices.AppendSeq(make([]string, 0, n), value.All())[from:to]
	}
	if backward {
		slices.Reverse(items)
	}
	return items, nil
}

// arrange sorts items, and returns those within the limit.
func (s *sorter) arrange(c *commands, items []string) ([]string, error) {
	ranks, texts := make([]sortRank, len(items)), items // texts settle ties
	if s.alpha && s.by.starred {
		texts = make([]string, len(items))
	}
	for i, item := range items {
		weight := Some(item)
		if s.by.starred {
			weight = s.by.lookUp(c, item)
		}
		key, ok := s.keyOf(weight)
		if ranks[i] = (sortRank{key, i}); !ok {
			return nil, ErrSortNotNumber
		} else if s.alpha && s.by.starred {
			texts[i] = weight.Value
		}
	}
	from, to := s.window(len(items))
	ranks = firstRanks(ranks, int64(to), func(i, j int) int { return s.direction * strings.Compare(texts[i], texts[j]) })
	sorted := make([]string, to-from)
	for i := range sorted {
		sorted[i] = items[ranks[from+i].index]
	}
	return sorted, nil
}

func (s *sorter) keyOf(weight Maybe[string]) (key uint64, ok bool) {
	switch {
	case s.alpha:
		return textKey(weight, s.direction), true
	case !weight.OK:
		return numberKey(0, s.direction), true
	}
	f, ok := num.ParseScore(weight.Value)
	return numberKey(f, s.direction), ok
}
