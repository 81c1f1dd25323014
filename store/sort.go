package store

import (
	"fmt"
	"strings"

	"github.com/marrow/marrow/internal/num"
)

// ErrSortNotNumber means that a [Sort] without Alpha met text that is not a number. It wraps [ErrNotFloat].
var ErrSortNotNumber = fmt.Errorf("%w: sort it with Alpha", ErrNotFloat)

var errSortTooLarge = invalid("SORT's patterns may fetch 1 GiB, and add 16777216 values to the result")

// Sort holds the options of SORT. With none, it puts numbers in ascending order.
//
// A pattern names a string for each item: the first * stands for the item, and "user:*->age" is a
// field of a hash. A sort with such a pattern locks the whole store, so inside a
// transaction it needs [DB.AtomicAll]. Patterns may fetch at most 1 GiB, and
// make the result at most [MaxRepeats] values longer.
type Sort struct {
	// By is a pattern for what to compare in place of each item; a missing number is 0.
	// One with no * keeps the collection's own order.
	By string
	// Get holds patterns for what to return in place of each item; "#" is the item itself.
	Get []string

	Offset, Count int64 // skip Offset items, and take at most Count, where 0 means all
	Order         Order
	Alpha         bool // compare bytes rather than numbers

	// Repeatable sorts with Alpha a set that By would leave unsorted, as a set has no order of its own.
	Repeatable bool
}

// Unsorted reports whether By keeps the collection's own order.
func (s *Sort) Unsorted() bool { return s.By != "" && !strings.Contains(s.By, "*") }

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
	var s sorter
	if err = s.init(sort); err != nil {
		return nil, nil, err
	}
	if !s.roams() { // its one key is locked only while the items are copied out
		return s.run(c, key)
	}
	err = c.transact(nil, shared, func(c *commands) (err error) {
		items, missing, err = s.run(c, key)
		return err
	})
	return items, missing, err
}

// SortStore replaces destination with a list of the result of [DB.Sort], and returns its length.
// It is always Repeatable.
func (c *commands) SortStore(key, destination string, sort Sort) (n int64, err error) {
	var s sorter
	if err := s.init(&sort); err != nil {
		return 0, err
	}
	s.repeatable = true
	keys := []string{key, destination}
	if s.roams() {
		keys = nil
	}
	err = c.transact(keys, exclusive, func(c *commands) error {
		c.spare(key, destination)
		items, _, err := new(s).run(c, key) // a copy, as a full store may start it again
		if err != nil {
			return err
		}
		if e := c.engine; e.budget.bounded && !e.canHold(tally{bytes: leastSize(items), keys: 1}) {
			return errCannotFit // patterns can repeat one large value, so this is asked before copying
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

// leastSize is a lower bound on what items take in an uncompressed list, where numbers shrink.
func leastSize(items []string) (bytes int64) {
	for _, item := range items {
		bytes += int64(max(len(item)-num.MaxIntLen, 0))
	}
	return bytes
}

// spare keeps a command that has locked the whole store from evicting its own keys.
func (c *commands) spare(keys ...string) {
	if t := c.tx; t.mode == exclusive && t.whole && c.engine.budget.bounded {
		for _, key := range keys {
			t.keep = append(t.keep, identity(c.engine.hash(key), c.db))
		}
		t.keep, t.entries = t.keep.sorted(), Some(c.measure(keys))
	}
}

// Order is a direction to sort in, in any letter case.
type Order string

// The directions.
const (
	Ascending  Order = "ASC"
	Descending Order = "DESC"
)

// direction returns 1 or -1, or 0 for the empty Order.
func (o Order) direction() (int, error) {
	switch {
	case o == "":
		return 0, nil
	case strings.EqualFold(string(o), string(Ascending)):
		return 1, nil
	case strings.EqualFold(string(o), string(Descending)):
		return -1, nil
	}
	return 0, invalid("the order is not ASC or DESC")
}
