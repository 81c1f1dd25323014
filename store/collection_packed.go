package store

import (
	"github.com/marrow/marrow/internal/record"
	"github.com/marrow/marrow/object"
)

// unpack makes a collection a view of a record's bytes, and reports whether they are of its type.
// It works in place, since copying a value that has just been made stalls the processor.
func (e *engine) unpack(value object.Value, kind record.Kind, packed []byte) bool {
	switch cfg := &e.opts.Encodings; value := value.(type) {
	case *object.List:
		value.Wrap(cfg, packed)
		return kind == record.List
	case *object.Hash:
		value.Wrap(cfg, packed, kind == record.TimedHash)
		return kind == record.Hash || kind == record.TimedHash
	case *object.Set:
		value.Wrap(cfg, packed, kind == record.Intset)
		return kind == record.Set || kind == record.Intset
	case *object.ZSet:
		value.Wrap(cfg, packed)
		return kind == record.ZSet
	}
	return false
}

// pack undoes [engine.unpack]. The bytes are nil for a value that has no compact encoding.
func pack(value object.Value) (record.Kind, []byte) {
	switch value := value.(type) {
	case *object.List:
		return record.List, value.Packed()
	case *object.Hash:
		if value.Encoding() == object.Listpackex {
			return record.TimedHash, value.Packed()
		}
		return record.Hash, value.Packed()
	case *object.Set:
		if value.Encoding() == object.Intset {
			return record.Intset, value.Packed()
		}
		return record.Set, value.Packed()
	case *object.ZSet:
		return record.ZSet, value.Packed()
	}
	return record.Boxed, nil
}

// scratch gives a writer somewhere to open a compact collection without allocating.
type scratch struct {
	list object.List
	hash object.Hash
	set  object.Set
	zset object.ZSet

	// rewriting says that the last write that might have outgrown its record added nothing,
	// as when HSet overwrites. The next is then tried where it lies. A wrong guess costs an allocation.
	rewriting bool

	filter filterRoom

	fields []string // of a hash, for the subkey events of the edit under way
}

// withRoom returns the bytes of a compact value with capacity to gain about so many more, and any workshop that it has
// borrowed for them. Otherwise the value would be allocated twice: by its encoding, and then as a record.
func withRoom(packed []byte, grow int) (_ []byte, loan *record.Workshop) {
	const slop = 16
	size := len(packed) + grow + slop
	if size > len(loan.Bench) {
		return packed, nil
	}
	loan = record.Borrow()
	return append(loan.Bench[:0:size], packed...), loan
}
