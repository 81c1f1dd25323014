package store

import (
	"sync"

	"github.com/marrow/marrow/internal/record"
	"github.com/marrow/marrow/object"
)

// unpack makes a collection a view of a record's bytes, and reports whether they are of its type.
// It works in place, since copying a value that has just been made stalls the processor.
func (e *engine) unpack(value object.Value, kind record.Kind, packed []byte) bool {
	switch cfg := &e.opts.Encodings; value := value.(type) {
	case *object.List:
		value.Adopt(cfg, packed)
		return kind == record.List
	case *object.Hash:
		value.Adopt(cfg, packed, kind == record.TimedHash)
		return kind == record.Hash || kind == record.TimedHash
	case *object.Set:
		value.Adopt(cfg, packed, kind == record.Intset)
		return kind == record.Set || kind == record.Intset
	case *object.ZSet:
		value.Adopt(cfg, packed)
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

	filter filterRoom

	fields []string // of a hash, for the subkey events of the edit under way

	// A small value that may outgrow its record is edited here, and so is allocated once and not twice.
	bytes [512]byte
}

// A roomyBuffer does the job of scratch.bytes for values that are too large for each shard to keep room for.
type roomyBuffer [16 << 10]byte

var roomyBuffers = sync.Pool{New: func() any { return new(roomyBuffer) }}

// withRoom returns the bytes of a compact value with capacity to gain about so many more, and any buffer that it has borrowed.
func (s *scratch) withRoom(packed []byte, grow int) (_ []byte, loan *roomyBuffer) {
	const slop = 16
	switch size := len(packed) + grow + slop; {
	case size <= len(s.bytes):
		return append(s.bytes[:0:size], packed...), nil
	case size <= len(loan):
		loan = roomyBuffers.Get().(*roomyBuffer)
		return append(loan[:0:size], packed...), loan
	}
	return packed, nil
}
