package store

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/marrow/marrow/internal/num"
	"github.com/marrow/marrow/object"
)

// sorter is a Sort that has been checked.
type sorter struct {
	by            sortPattern
	get           []sortPattern
	offset, count int64
	direction     int
	alpha         bool
	unsorted      bool
	repeatable    bool
	fetched       int64 // bytes
}

func (s *sorter) init(sort *Sort) error {
	direction, err := sort.Order.direction()
	s.offset, s.count, s.direction = max(sort.Offset, 0), sort.Count, cmp.Or(direction, 1)
	s.alpha, s.repeatable = sort.Alpha, sort.Repeatable
	if s.unsorted = sort.Unsorted(); s.count <= 0 {
		s.count = math.MaxInt64
	}
	s.by.parse(sort.By)
	s.get = make([]sortPattern, len(sort.Get))
	for i, pattern := range sort.Get {
		s.get[i].parse(pattern)
	}
	return err
}

// roams reports whether a pattern may name any key in the store.
func (s *sorter) roams() bool {
	return s.by.starred || slices.ContainsFunc(s.get, func(p sortPattern) bool { return p.starred })
}

// run changes s, and so can be called only once.
func (s *sorter) run(c *commands, key string) (values []string, missing []bool, err error) {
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
	for at, item := range items {
		for i := range s.get {
			s.get[i].prefetch(c, items, at)
			value, err := s.fetch(c, &s.get[i], item)
			if err != nil {
				return nil, nil, err
			}
			values, missing = append(values, value.Value), append(missing, !value.OK)
		}
	}
	return values, missing, nil
}

func (s *sorter) fetch(c *commands, p *sortPattern, item string) (Maybe[string], error) {
	value := p.lookUp(c, item)
	if s.fetched += int64(len(value.Value)); s.fetched > maxRepeatedBytes {
		return value, errSortTooLarge
	}
	return value, nil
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
	backward := s.unsorted && s.direction < 0
	switch typeOf(l.entry) {
	case object.TypeList:
		err = lists.show(c.engine, l.entry, func(list object.List) {
			if from, to := s.wanted(list.Len(), backward); from < to {
				items = list.Range(from, to-1)
			}
		})
	case object.TypeZSet:
		err = zsets.show(c.engine, l.entry, func(z object.ZSet) {
			if from, to := s.wanted(z.Len(), backward); from < to {
				items = z.AppendMembers(nil, ByRank(int64(from), int64(to-1)))
			}
		})
	default:
		if backward = false; s.unsorted && s.repeatable {
			s.unsorted, s.alpha = false, true
		}
		err = sets.show(c.engine, l.entry, func(set object.Set) {
			from, to := s.wanted(set.Len(), backward)
			items = set.AppendTo(nil)[from:to]
		})
	}
	if backward {
		slices.Reverse(items)
	}
	return items, err
}

// wanted returns the positions to load among n.
func (s *sorter) wanted(n int, backward bool) (from, to int) {
	if !s.unsorted {
		return 0, n
	}
	if from, to = s.window(n); backward {
		return n - to, n - from
	}
	return from, to
}

// arrange sorts items, and returns those within the limit.
func (s *sorter) arrange(c *commands, items []string) ([]string, error) {
	ranks, texts := slices.Grow(make([]sortRank, 0, fewRanks), len(items))[:len(items)], items // texts settle ties
	if s.alpha && s.by.starred {
		texts = make([]string, len(items))
	}
	for i, item := range items {
		weight := Some(item)
		if s.by.starred {
			var err error
			s.by.prefetch(c, items, i)
			if weight, err = s.fetch(c, &s.by, item); err != nil {
				return nil, err
			}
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
	return ranked(items, ranks[from:]), nil
}

// ranked returns the items that ranks stand for. A few are put back where they came from, which saves an allocation.
func ranked(items []string, ranks []sortRank) []string {
	var few [fewRanks]string
	picked, source := items[:len(ranks):len(ranks)], items
	if len(items) <= len(few) {
		source = few[:copy(few[:], items)]
	} else {
		picked = make([]string, len(ranks))
	}
	for i, r := range ranks {
		picked[i] = source[r.index]
	}
	return picked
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
