package inspect

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"slices"
	"strconv"

	"github.com/marrow/marrow/dict"
	"github.com/marrow/marrow/hll"
	"github.com/marrow/marrow/internal/bridge"
	"github.com/marrow/marrow/intset"
	"github.com/marrow/marrow/listpack"
	"github.com/marrow/marrow/object"
	"github.com/marrow/marrow/store"
)

// Value draws a value in its present encoding. A string that holds a HyperLogLog is drawn as one.
func Value(v object.Value) Picture {
	if s, ok := v.(*object.Stream); v == nil || ok && s.Stream == nil {
		return Picture{Title: "no value"}
	}
	p := encodingPicture(v)
	p.Title = fmt.Sprintf("%s (%s)", v.Type(), v.Encoding())
	p.Facts = append(p.Facts, sizeFact("memory", v.MemoryUsage()))
	return p
}

// Key draws a key's record and its value as they lie in the store, including any fields that
// have expired but are not yet freed. It fails with [store.ErrNotFound] or [store.ErrClosed].
//
// It copies nothing large and holds the key's lock for a time that does not grow with the value.
// It does not count as an access, a hit or a miss. Do not call it inside a transaction.
func Key(db *store.DB, key string) (Picture, error) {
	var p Picture
	bridge.Glance(db, key, func(g bridge.Glimpse) {
		switch {
		case g.Value != nil:
			p = encodingPicture(g.Value)
			g.Record.Spare = 0 // a collection shows it as its own
		case g.Raw != nil:
			p = encodingPicture(g.Raw)
		default:
			p = stringPicture(g.Bytes)
		}
		p.Title = fmt.Sprintf("%s is a %s (%s)", quote(key, mostKey), g.Type, g.Encoding)
		p.Facts = append(p.Facts, sizeFact("memory", g.Record.Memory))
		p.Figures = slices.Insert(p.Figures, 0, Figure(recordStrip(key, g.Record)))
	})
	if p.Title == "" {
		_, err := db.DBSize() // a closed store has no keys either
		return p, cmp.Or(err, store.ErrNotFound)
	}
	return p, nil
}

func recordStrip(key string, r bridge.Record) Strip {
	var cells []Cell
	if r.Deadline != 0 {
		cells = append(cells, Cell{Text: instant(r.Deadline), Note: "deadline", Tone: Meta})
	}
	name := Cell{Text: quote(key, mostKey), Note: "key, " + number(len(key)) + " B", Tone: Data}
	if r.Boxed {
		return Strip{Groups: []Group{{"record, which points to its value", append(cells, name, Cell{Text: "↓", Note: "value", Tone: Link})}}}
	}
	if r.Long {
		cells = append(cells, Cell{Text: "kind, sizes", Note: "8 B", Tone: Meta})
	}
	cells = append(cells, name, Cell{Text: "the bytes below", Note: "value, " + number(r.Value) + " B", Tone: Data})
	if r.Spare > 0 {
		cells = append(cells, Cell{Text: count(r.Spare, "byte"), Note: "spare", Tone: Spare})
	}
	return Strip{Groups: []Group{{"record, in one allocation", cells}}}
}

func encodingPicture(v object.Value) Picture {
	l := object.Excerpt(v, ends)
	switch {
	case l.Quicklist != nil:
		return quicklistPicture(*l.Quicklist, v.Len())
	case l.ZSet != nil:
		return zsetPicture(*l.ZSet)
	case l.Table != nil:
		return itemsPicture(l.Table, v.Type() == object.TypeHash)
	}
	switch v := v.(type) {
	case *object.String:
		return objectString(v, l)
	case *object.Stream:
		return Stream(v.Stream)
	case *object.Bloom:
		return ScalableBloom(&v.Scalable)
	case *object.Cuckoo:
		return ScalableCuckoo(&v.ScalableCuckoo)
	case compact:
		return compactPicture(v)
	}
	return Picture{Facts: []Fact{fact("length", v.Len())}}
}

type compact interface {
	object.Value
	Packed() []byte
}

func compactPicture(v compact) Picture {
	if v.Encoding() == object.Intset {
		return Intset(new(intset.Wrap(v.Packed())))
	}
	var roles []string
	switch {
	case v.Encoding() == object.Listpackex:
		roles = []string{"field", "value", "deadline"}
	case v.Type() == object.TypeHash:
		roles = []string{"field", "value"}
	case v.Type() == object.TypeZSet:
		roles = []string{"member", "score"}
	}
	return listpackPicture(new(listpack.Wrap(v.Packed())), roles...)
}

func itemsPicture(l *object.TableLayout, hasValues bool) Picture {
	p := tablePicture(l.Layout, func(slot dict.Slot) Cell {
		c := Cell{Text: bare(l.Items[slot].Key, mostKey)}
		if hasValues {
			c.Note = bare(l.Items[slot].Value, mostText)
		}
		return c
	})
	timed := Table{Caption: "Deadlines, of the first fields in those buckets that have one", Header: []string{"field", "deadline"}}
	for _, e := range slices.Concat(slices.Concat(l.Buckets, l.Next)...) {
		if it := l.Items[e.Slot]; it.Deadline != 0 && len(timed.Rows) < ends {
			timed.Rows = append(timed.Rows, []Cell{{Text: quote(it.Key, mostKey), Tone: Data}, {Text: instant(it.Deadline)}})
		}
	}
	if len(timed.Rows) > 0 {
		p.Figures = append(p.Figures, timed)
	}
	return p
}

func objectString(s *object.String, l object.Layout) Picture {
	if l.SDS != nil {
		if p, ok := sketchPicture(s.Bytes()); ok {
			return p
		}
		return sdsPicture(*l.SDS, s.Bytes())
	}
	text := s.String()
	if n, err := strconv.ParseInt(text, 10, 64); err == nil && s.Encoding() == object.Int {
		c := Cell{Text: hex(binary.LittleEndian.AppendUint64(nil, uint64(n))), Note: text, Tone: Data}
		return Picture{Facts: []Fact{fact("length", len(text))}, Figures: []Figure{Strip{Groups: []Group{group("int64", c)}}}}
	}
	return stringPicture([]byte(text))
}

func stringPicture(b []byte) Picture {
	if p, ok := sketchPicture(b); ok {
		return p
	}
	return Picture{Facts: []Fact{fact("length", len(b))}, Figures: []Figure{Strip{Groups: byteGroups(b)}}}
}

func sketchPicture(b []byte) (Picture, bool) {
	s, err := hll.FromBytes(b)
	if err != nil {
		return Picture{}, false
	}
	p := hllPicture(s, b)
	p.Facts[0].Name = p.Title // the value's own title replaces it
	return p, true
}
