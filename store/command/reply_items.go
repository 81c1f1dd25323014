package command

import "github.com/marrow/marrow/internal/mem"

// A reply with items is a typed method's slice as it is, and a form that knows how to read it.
// No Reply is made for an item until that is read.

// items reads the slice that a reply's text stands for; see [mem.View].
type items interface {
	at(view string, i int) Reply
}

// A shape makes replies from slices of T, and allocates nothing. Its form must read them as T too: a view has no type to check.
type shape[T any] struct {
	form
	width int // items for each value
}

func (s *shape[T]) of(values []T) Reply {
	return Reply{&s.form, int64(len(values) * s.width), mem.View(values)}
}

// unless takes a typed method's results.
func (s *shape[T]) unless(values []T, err error) Reply {
	if err != nil {
		return Fail(err)
	}
	return s.of(values)
}

type replyItems struct{}

func (replyItems) at(view string, i int) Reply {
	if item := mem.Viewed[Reply](view)[i]; item.form != nil {
		return item
	}
	return Null() // no protocol can leave a gap
}

type bulkItems struct{}

func (bulkItems) at(view string, i int) Reply { return Bulk(mem.Viewed[string](view)[i]) }

var (
	replyArray = shape[Reply]{form{KindArray, replyItems{}}, 1}
	replySet   = shape[Reply]{form{KindSet, replyItems{}}, 1}
	replyMap   = shape[Reply]{form{KindMap, replyItems{}}, 1}
	replyPush  = shape[Reply]{form{KindPush, replyItems{}}, 1}
	bulkArray  = shape[string]{form{KindArray, bulkItems{}}, 1}
	bulkSet    = shape[string]{form{KindSet, bulkItems{}}, 1}
	bulkMap    = shape[string]{form{KindMap, bulkItems{}}, 1}
	bulkPush   = shape[string]{form{KindPush, bulkItems{}}, 1}
)

type mappedItems[T any] func(T) Reply

func (item mappedItems[T]) at(view string, i int) Reply { return item(mem.Viewed[T](view)[i]) }

// arrays returns the shape of arrays with an item for each value.
func arrays[T any](item func(T) Reply) *shape[T] {
	return &shape[T]{form{KindArray, mappedItems[T](item)}, 1}
}

// arrayOf is for a shape that is not worth keeping.
func arrayOf[T any](values []T, item func(T) Reply) Reply { return arrays(item).of(values) }

type pairedItems[T any] func(T) (Reply, Reply)

func (split pairedItems[T]) at(view string, i int) Reply {
	first, second := split(mem.Viewed[T](view)[i/2])
	if i%2 == 0 {
		return first
	}
	return second
}

// pairs returns the shape of arrays with two items for each value.
func pairs[T any](split func(T) (Reply, Reply)) *shape[T] {
	return &shape[T]{form{KindArray, pairedItems[T](split)}, 2}
}

// pairsOf is for a shape that is not worth keeping.
func pairsOf[T any](values []T, split func(T) (Reply, Reply)) Reply { return pairs(split).of(values) }

// A pairing has both shapes for values of two items: side by side, or nested in arrays of two, as RESP3 has scores.
type pairing[T any] struct{ flat, nested *shape[T] }

func pairingOf[T any](split func(T) (Reply, Reply)) pairing[T] {
	return pairing[T]{pairs(split), arrays(func(value T) Reply { return Array(split(value)) })}
}

func (p pairing[T]) in(c *Call) *shape[T] {
	if c.RESP3 {
		return p.nested
	}
	return p.flat
}

type recordItems[T any] func(*T, int) Reply

func (item recordItems[T]) at(view string, i int) Reply { return item(&mem.Viewed[T](view)[0], i) }

// records returns a function that makes a reply with so many items from one value.
func records[T any](kind Kind, width int, item func(*T, int) Reply) func(T) Reply {
	s := &shape[T]{form{kind, recordItems[T](item)}, width}
	return func(value T) Reply { return s.of([]T{value}) }
}
