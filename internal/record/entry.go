package record

import (
	"math"
	"math/bits"
	"sync/atomic"

	"github.com/marrow/marrow/internal/evict"
	"github.com/marrow/marrow/internal/mem"
	"github.com/marrow/marrow/object"
)

// Kind says what a record's value bytes are.
type Kind uint8

// The kinds.
const (
	String Kind = iota
	Text        // a string that does not count as int-encoded, whatever it spells
	Raw         // a string that counts as raw-encoded, however short it is
	List
	Hash
	Set
	Intset
	ZSet
	TimedHash // a listpackex
	Boxed     // no bytes: see [Entry.Object]
)

// IsString reports whether the bytes are a string's.
func (k Kind) IsString() bool { return k <= Raw }

const (
	maxShortValue = 1<<8 - 1
	maxShortKey   = 1<<6 - 1
	keyShift      = 8

	longBit    = 1 << 14
	ttlBit     = 1 << 15
	lentBit    = 1 << 16
	fieldsBit  = 1 << 17
	usageShift = 64 - evict.UsageBits
	usageMask  = ^uint64(1<<usageShift - 1)
	keptMask   = usageMask | fieldsBit // what outlasts a change of value

	// A long entry's 14 size bits are this flag, and the top of a float32 of its size.
	boxedBit    = 1 << 13
	weightMask  = boxedBit - 1
	weightShift = 18

	sizeBits = 30 // in a long header, for each of key and value
	sizeMask = 1<<sizeBits - 1

	// Overhead is about what an entry costs in its table.
	Overhead = 22
)

// Entry is a key with its value. Readers that share a lock may call [Entry.Mark] and
// every method that changes nothing; they must not copy an Entry.
type Entry struct {
	word uint64
	_    [8 - bits.UintSize/8]byte // keeps the next entry's word aligned on 32-bit machines
	data mem.Ptr
}

type box struct {
	deadline int64
	key      string
	value    object.Value
	size     int // as last weighed
}

func (e *Entry) load() uint64 { return atomic.LoadUint64(&e.word) }
func (e *Entry) box() *box    { return mem.Restore[box](e.data) }

func isBoxed(word uint64) bool { return word&(longBit|boxedBit) == longBit|boxedBit }

// headerSize is the offset of the key.
func headerSize(word uint64) int { return int(word&ttlBit>>12 + word&longBit>>11) }

// header returns the kind and sizes of a long record, which follow any deadline.
func (e *Entry) header(word uint64) *uint64 { return e.data.Word(word & ttlBit >> 12) }

// sizes decodes an entry that is not boxed.
func (e *Entry) sizes(word uint64) (kind Kind, key, value int) {
	if word&longBit == 0 {
		return String, int(word >> keyShift & maxShortKey), int(word & maxShortValue)
	}
	header := *e.header(word)
	return Kind(header >> (2 * sizeBits)), int(header >> sizeBits & sizeMask), int(header & sizeMask)
}

// Key returns the key. It is good while the lock is held, until a write moves
// the record; for ever once [Entry.Mark] has lent the value.
func (e *Entry) Key() string {
	if key, ok := e.ShortKey(); ok {
		return key
	}
	return e.LongKey()
}

// ShortKey is [Entry.Key] for a short string, and cheap enough to inline.
func (e *Entry) ShortKey() (key string, ok bool) {
	if word := atomic.LoadUint64(&e.word); word&longBit == 0 {
		return e.data.Text(word&ttlBit>>12, word>>keyShift&maxShortKey), true
	}
	return "", false
}

// LongKey is [Entry.ShortKey] for any other entry.
func (e *Entry) LongKey() string {
	word := atomic.LoadUint64(&e.word)
	if word&boxedBit != 0 {
		return mem.Restore[box](e.data).key
	}
	word = word & ttlBit >> 12
	return e.data.Text(word+8, *e.data.Word(word)>>sizeBits&sizeMask)
}

// Value returns the kind and the bytes, with the record's slack, which may hold anything, as spare capacity.
// They are good as long as [Entry.Key] is, or until the value is written.
func (e *Entry) Value() (Kind, []byte) {
	word := e.load()
	if isBoxed(word) {
		return Boxed, nil
	}
	kind, key, value := e.sizes(word)
	start := headerSize(word) + key
	return kind, e.data.Bytes(allocSize(start + value))[start : start+value]
}

// Kind returns the kind of [Entry.Value].
func (e *Entry) Kind() Kind {
	word := e.load()
	if isBoxed(word) {
		return Boxed
	}
	kind, _, _ := e.sizes(word)
	return kind
}

// View is [Entry.Value] without the slack, which takes a look-up to measure.
func (e *Entry) View() (Kind, []byte) {
	word := e.load()
	if isBoxed(word) {
		return Boxed, nil
	}
	kind, key, value := e.sizes(word)
	start := headerSize(word) + key
	return kind, e.data.Bytes(start + value)[start:]
}

// Short is [Entry.Key] and [Entry.Value] for the common case of a short string, cheap enough to inline.
func (e *Entry) Short() (key, value string, ok bool) {
	if word := atomic.LoadUint64(&e.word); word&longBit == 0 {
		key, value = e.data.Strings(word&ttlBit>>12, word>>keyShift&maxShortKey, word&maxShortValue)
		ok = true
	}
	return key, value, ok
}

// Long is [Entry.Short] for a string that is not short.
func (e *Entry) Long() (key, value string, ok bool) {
	word := e.load()
	if isBoxed(word) {
		return "", "", false
	}
	kind, keySize, valueSize := e.sizes(word)
	key, value = e.data.Strings(uint64(headerSize(word)), uint64(keySize), uint64(valueSize))
	return key, value, kind.IsString()
}

// Object returns the value of a [Boxed] entry.
func (e *Entry) Object() object.Value { return e.box().value }

// IsBoxed reports whether the kind is [Boxed].
func (e *Entry) IsBoxed() bool { return isBoxed(e.load()) }

// HasDeadline reports whether the key expires.
func (e *Entry) HasDeadline() bool { return e.load()&ttlBit != 0 }

// IsLong reports whether the entry is anything but a short string.
func (e *Entry) IsLong() bool { return e.load()&longBit != 0 }

// HasFieldDeadlines returns what [Entry.SetFieldDeadlines] last set.
func (e *Entry) HasFieldDeadlines() bool { return e.load()&fieldsBit != 0 }

// SetFieldDeadlines notes whether the value is a hash with a field that expires.
func (e *Entry) SetFieldDeadlines(has bool) {
	if e.word &^= fieldsBit; has {
		e.word |= fieldsBit
	}
}

// Deadline returns the Unix millisecond after which the key is gone, or 0.
func (e *Entry) Deadline() int64 {
	switch word := e.load(); {
	case word&ttlBit == 0:
		return 0
	case isBoxed(word):
		return e.box().deadline
	}
	return int64(*e.data.Word(0))
}

// Size returns the heap bytes that the entry points to. For a boxed value, that is as of the last [Entry.Reweigh].
func (e *Entry) Size() int {
	word := e.load()
	if word&longBit == 0 {
		return allocSize(int(word&ttlBit>>12 + word>>keyShift&maxShortKey + word&maxShortValue))
	}
	if isBoxed(word) {
		return e.box().size
	}
	_, key, value := e.sizes(word)
	return allocSize(headerSize(word) + key + value)
}

// Weight is roughly [Entry.Size] plus [Overhead], found without following the pointer.
func (e *Entry) Weight() float32 {
	word := e.load()
	if word&longBit != 0 {
		return math.Float32frombits(uint32(word&weightMask) << weightShift)
	}
	return float32(int32(word&maxShortValue + word>>keyShift&maxShortKey + Overhead + 8))
}

// Usage returns what the eviction policy knows of the key.
func (e *Entry) Usage() evict.Usage { return evict.Usage(e.load() >> usageShift) }

// SetUsage is [Entry.Mark] for a caller that excludes all readers.
func (e *Entry) SetUsage(u evict.Usage) { e.word = e.word&^usageMask | uint64(u)<<usageShift }

// Lent reports whether a string that points into the value has been handed out.
func (e *Entry) Lent() bool { return e.load()&lentBit != 0 }

// Mark stores the key's usage, and with lend, freezes its value.
func (e *Entry) Mark(u evict.Usage, lend bool) {
	set := uint64(u) << usageShift
	if lend {
		set |= lentBit
	}
	for {
		old := e.load()
		if word := old&^usageMask | set; word == old || atomic.CompareAndSwapUint64(&e.word, old, word) {
			return
		}
	}
}
