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

// locks returns the keys, or nil if a pattern may name any key in the store.
func (s *sorter) locks(keys ...string) []string {
	if s.by.starred || slices.ContainsFunc(s.get, func(p sortPattern) bool { return p.starred }) {
		return nil
	}
	return keys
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
	if typ := typeOf(l.entry); typ != object.TypeList && typ != object.TypeSet && typ != object.TypeZSet {
		return nil, ErrWrongType
	}
	value := c.engine.objectOf(l.entry)
	if value.Type() == object.TypeSet && s.unsorted && s.repeatable {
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
