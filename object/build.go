package object

import (
	"math"

	"github.com/marrow/marrow/listpack"
	"github.com/marrow/marrow/quicklist"
	"github.com/marrow/marrow/skiplist"
	"github.com/marrow/marrow/zset"
)

// HashBuilder builds a [Hash].
type HashBuilder struct {
	hash Hash
	n    int
}

// BuildHash starts a hash of n fields. If they are timed and few, it will be a [Listpackex].
func BuildHash(cfg *Config, n int, timed bool) HashBuilder {
	b := HashBuilder{Hash{cfg: cfg, timed: timed}, n}
	if n > cfg.orDefault().HashMaxListpackEntries {
		b.hash.convert(n)
	}
	return b
}

// Add adds a new field, with a deadline or 0.
func (b *HashBuilder) Add(field, value string, deadline int64) error {
	h, longest := &b.hash, max(len(field), len(value))
	switch {
	case longest > MaxStringLen:
		return errTooLong
	case deadline < 0 || deadline > MaxDeadline:
		return errDeadline
	case h.items.table == nil && longest > h.cfg.orDefault().HashMaxListpackValue:
		h.convert(b.n)
	}
	if h.items.table != nil {
		return h.items.table.add(field, value, deadline)
	}
	if !h.Set(field, value) {
		return errRepeat
	}
	if deadline != 0 {
		h.SetDeadline(field, deadline)
	}
	return nil
}

// Hash returns the result.
func (b *HashBuilder) Hash() *Hash { return new(b.hash) }

// SetBuilder builds a [Set].
type SetBuilder struct {
	set Set
	n   int
}

// BuildSet starts a set of n members.
func BuildSet(cfg *Config, n int) SetBuilder {
	b := SetBuilder{Set{cfg: cfg}, n}
	if n > cfg.orDefault().SetMaxIntsetEntries {
		b.set.leaveIntset(n, false)
	}
	return b
}

// Add adds a new member.
func (b *SetBuilder) Add(member string) error {
	s := &b.set
	if len(member) > MaxStringLen {
		return errTooLong
	}
	if s.items.table == nil && b.n > s.cfg.orDefault().SetMaxListpackEntries {
		if _, isInt := listpack.Of(member).Int(); !isInt && s.isIntset() {
			s.leaveIntset(b.n, false)
		}
	}
	if s.items.table != nil {
		return s.items.table.add(member, "", 0)
	}
	if !s.Add(member) {
		return errRepeat
	}
	return nil
}

// Set returns the result.
func (b *SetBuilder) Set() *Set { return new(b.set) }

// ZSetBuilder builds a [ZSet]. It is fastest with the members in order, either way.
type ZSetBuilder struct {
	cfg     *Config
	entries []skiplist.Entry
	big     bool
}

// BuildZSet starts a sorted set of n members.
func BuildZSet(cfg *Config, n int) ZSetBuilder {
	return ZSetBuilder{cfg, make([]skiplist.Entry, 0, n), n > cfg.orDefault().ZSetMaxListpackEntries}
}

// Add adds a member. A score of -0 makes the result a [Skiplist], because a listpack would lose its sign.
func (b *ZSetBuilder) Add(member string, score float64) error {
	e, err := skiplist.NewEntry(member, score)
	b.entries = append(b.entries, e)
	b.big = b.big || score == 0 && math.Signbit(score) || len(member) > b.cfg.orDefault().ZSetMaxListpackValue
	return err
}

// ZSet returns the result, unless a member came twice.
func (b *ZSetBuilder) ZSet() (*ZSet, error) {
	big, ok := zset.FromEntries(b.entries)
	if !ok {
		return nil, errRepeat
	}
	z := &ZSet{cfg: b.cfg, big: big}
	if !b.big {
		z.Fill(z.AppendRange(nil, skiplist.Range{}))
	}
	return z, nil
}

// ListBuilder builds a [List], from first to last.
type ListBuilder struct{ list List }

// BuildList starts a list.
func BuildList(cfg *Config) ListBuilder { return ListBuilder{List{cfg: cfg}} }

func (b *ListBuilder) items() *quicklist.List {
	l := &b.list
	if l.quick == nil {
		l.quick = quicklist.New(l.fill(), l.cfg.orDefault().ListCompressDepth)
	}
	return l.quick
}

// Add adds an item.
func (b *ListBuilder) Add(item string) { b.items().PushBack(item) }

// AddAlone adds an item as a node of its own.
func (b *ListBuilder) AddAlone(item string) { b.items().PushAlone(item) }

// AddListpack checks a listpack, and adds it as one node.
func (b *ListBuilder) AddListpack(packed []byte) error {
	pack, err := listpack.Load(packed)
	b.items().PushListpack(pack.Clone())
	return err
}

// List returns the result: a [Quicklist], or with compact, a [Listpack] if it fits one.
func (b *ListBuilder) List(compact bool) *List {
	if items, ok := b.items().Listpack(); compact && ok && b.list.fits(&items) {
		return &List{cfg: b.list.cfg, packed: items.Clone()}
	}
	return new(b.list)
}
