package report

import (
	"math"
	"slices"

	"github.com/marrow/marrow/internal/num"
	"github.com/marrow/marrow/intset"
	"github.com/marrow/marrow/listpack"
	"github.com/marrow/marrow/object"
	"github.com/marrow/marrow/skiplist"
)

var (
	// tight leaves room for nothing in a compact encoding, and roomy for any sorted set.
	tight = object.Config{}
	roomy = object.Config{ZSetMaxListpackEntries: math.MaxInt32, ZSetMaxListpackValue: math.MaxInt32}
)

// scratch is reused from key to key.
type scratch struct {
	packed  []byte
	ints    []int64
	members []object.Z
}

// try builds a collection in its other encoding, if some option would put it there.
func (t *trials) try(key *Key, value object.Value) {
	switch value := value.(type) {
	case *object.Hash:
		if value.Packed() != nil {
			descend(&t.hash, key, value.Packed(), object.LoadHash)
		} else if key.Len <= t.hash.top().entries {
			t.packHash(key, value)
		}
	case *object.Set:
		switch {
		case key.Encoding == object.Intset:
			descend(&t.intset, key, value.Packed(), object.LoadSet)
		case key.Encoding == object.Listpack:
			descend(&t.set, key, value.Packed(), object.LoadSet)
		case key.Len <= t.set.top().entries:
			t.packSet(key, value)
		case key.Len <= t.intset.top().entries:
			t.packInts(key, value)
		}
	case *object.ZSet:
		if value.Packed() != nil {
			descend(&t.zset, key, value.Packed(), object.LoadZSet)
		} else if key.Len <= t.zset.top().entries {
			t.packZSet(key, value)
		}
	case *object.List:
		for i := range t.lists {
			t.lists[i].try(key, value)
		}
	}
}

// descend tries a compact value as a table.
func descend[V any, P interface {
	*V
	object.Value
}](d *ladder, key *Key, packed []byte, load func(*object.Config, object.Encoding, []byte) (V, error)) {
	if key.Len <= d.lower.Settings[0].Value {
		return
	}
	if table, err := load(&tight, key.Encoding, packed); err == nil { // these bytes have been loaded once already
		d.lower.credit(key, key.weigh(P(&table)))
	}
}

// A packing puts items into a listpack. Unlike a hash or a set, it does not search for each one first.
type packing struct {
	listpack.List
	longest, limit int
}

func (t *trials) newPacking(d *ladder) packing {
	t.packed = append(t.packed[:0], new(listpack.List).Bytes()...)
	return packing{List: listpack.Wrap(t.packed), limit: d.top().value}
}

func (p *packing) add(item string) {
	if p.longest = max(p.longest, len(item)); p.longest <= p.limit {
		p.Append(item)
	}
}

func (t *trials) finish(d *ladder, key *Key, p *packing) {
	d.climb(key, p.longest, key.weighPacked(p.Size()))
	t.packed = p.Bytes()
}

func (t *trials) packHash(key *Key, hash *object.Hash) {
	p, timed := t.newPacking(&t.hash), hash.Soonest() != 0
	hash.Walk(func(field, value string, deadline int64) {
		p.add(field)
		p.add(value)
		if timed {
			p.Splice(listpack.End, 0, listpack.OfInt(deadline))
		}
	})
	t.finish(&t.hash, key, &p)
}

func (t *trials) packSet(key *Key, set *object.Set) {
	p := t.newPacking(&t.set)
	set.Walk(p.add)
	t.finish(&t.set, key, &p)
}

func (t *trials) packInts(key *Key, set *object.Set) {
	t.ints = t.ints[:0]
	set.Walk(func(member string) {
		if n, ok := num.ParseInt(member); ok {
			t.ints = append(t.ints, n)
		}
	})
	if len(t.ints) < key.Len {
		return
	}
	slices.Sort(t.ints) // so that each is added at the end
	var ints intset.Set
	for _, n := range t.ints {
		ints.Add(n)
	}
	t.intset.climb(key, 0, key.weighPacked(len(ints.Bytes())))
}

func (t *trials) packZSet(key *Key, zset *object.ZSet) {
	t.members = zset.AppendRange(t.members[:0], skiplist.Range{})
	defer clear(t.members)
	var longest int
	for _, m := range t.members {
		if m.Score == 0 && math.Signbit(m.Score) {
			return // a load keeps the sign, which a listpack would lose
		}
		longest = max(longest, len(m.Member))
	}
	if longest <= t.zset.top().value {
		var packed object.ZSet
		packed.Wrap(&roomy, nil)
		packed.Fill(t.members)
		t.zset.climb(key, longest, key.weigh(&packed))
	}
}
