package record

import (
	"math"
	"strings"

	"github.com/marrow/marrow/internal/mem"
	"github.com/marrow/marrow/object"
)

// MaxBytes is the longest key, and the longest value that is not boxed.
const MaxBytes = 512 << 20

// allocSize is never 0, so that a record always has an address of its own.
func allocSize(n int) int { return mem.Size(max(n, 1)) }

// shape returns the low bits of the word for a record.
func shape(kind Kind, key, value int, deadline int64) uint64 {
	word := uint64(key<<keyShift | value)
	if kind != String || key > maxShortKey || value > maxShortValue {
		word = longBit | weight(key+value+16)
	}
	if deadline != 0 {
		word |= ttlBit
	}
	return word
}

func weight(size int) uint64 {
	return uint64(math.Float32bits(float32(size+Overhead)) >> weightShift)
}

// Size returns the [Entry.Size] that [New] would give.
func Size(kind Kind, key, value int, deadline int64) int {
	return allocSize(headerSize(shape(kind, key, value, deadline)) + key + value)
}

// New copies a key and a value into a new record. A deadline of 0 means none. Here and elsewhere, the stock may be nil.
func New(stock *mem.Stock, kind Kind, key, value string, deadline int64) Entry {
	return Spare{}.New(stock, kind, key, value, deadline)
}

// Spare is the memory of a dropped record that nothing refers to. The zero Spare is none.
type Spare struct {
	data mem.Ptr
	size int
}

// Salvage returns the memory of an entry that is being dropped, unless it was ever lent.
func (e *Entry) Salvage() Spare {
	if e.word&lentBit != 0 || isBoxed(e.word) {
		return Spare{}
	}
	return Spare{e.data, e.Size()}
}

// New is [New] in the spare memory, if that is the right size. The value may lie there already. The Spare must not be used again.
func (s Spare) New(stock *mem.Stock, kind Kind, key, value string, deadline int64) Entry {
	word := shape(kind, len(key), len(value), deadline)
	start := headerSize(word)
	b := s.take(stock, allocSize(start+len(key)+len(value)))
	copy(b[start+len(key):], value)
	copy(b[start:], key)
	e := Entry{word: word, data: mem.Base(b)}
	e.writeHeader(kind, len(key), len(value), deadline)
	return e
}

// take returns the spare memory if it has this size, and otherwise new memory.
func (s Spare) take(stock *mem.Stock, size int) []byte {
	if size != s.size {
		return stock.Take(size)
	}
	return s.data.Bytes(size)
}

func (e *Entry) writeHeader(kind Kind, key, value int, deadline int64) {
	if e.word&ttlBit != 0 {
		*e.data.Word(0) = uint64(deadline)
	}
	if e.word&longBit != 0 {
		*e.header(e.word) = headerOf(kind, key, value)
	}
}

func headerOf(kind Kind, key, value int) uint64 {
	return uint64(kind)<<(2*sizeBits) | uint64(key)<<sizeBits | uint64(value)
}

// NewBoxed copies the key and keeps the value.
func NewBoxed(key string, value object.Value, deadline int64) Entry {
	e := Entry{word: longBit | boxedBit, data: mem.Erase(&box{key: strings.Clone(key), value: value})}
	e.SetDeadline(nil, deadline)
	e.Reweigh()
	return e
}

var boxSize = mem.ScanSize(mem.SizeOf[box]())

// Reweigh must follow any change to a boxed value. It returns the growth of [Entry.Size].
func (e *Entry) Reweigh() (growth int) {
	b := e.box()
	size := boxSize + mem.Size(len(b.key)) + b.value.MemoryUsage()
	if growth = size - b.size; growth != 0 {
		b.size, e.word = size, e.word&^weightMask|weight(size)
	}
	return growth
}

// Overwrite replaces the value and returns true, if that leaves [Entry.Size] and [Entry.HasDeadline]
// as they are. It writes in place unless the old value was lent. The two may overlap.
func (e *Entry) Overwrite(stock *mem.Stock, kind Kind, value string, deadline int64) bool {
	old := e.word
	if kind == String && old&(longBit|lentBit) == 0 && int(old&maxShortValue) == len(value) && (old&ttlBit != 0) == (deadline != 0) {
		if deadline != 0 { // the commonest case, in which the shape stays
			*e.data.Word(0) = uint64(deadline)
		}
		start := headerSize(old) + int(old>>keyShift&maxShortKey)
		copy(e.data.Bytes(start + len(value))[start:], value)
		return true
	}
	if isBoxed(old) {
		return false
	}
	_, key, oldValue := e.sizes(old)
	word := shape(kind, key, len(value), deadline)
	start := headerSize(old) + key
	size := allocSize(start + len(value))
	if (word^old)&(longBit|ttlBit) != 0 || len(value) != oldValue && size != allocSize(start+oldValue) {
		return false
	}
	b := e.data.Bytes(size)
	if old&lentBit != 0 {
		b = stock.Take(size)
		copy(b, e.data.Bytes(start))
		e.data = mem.Base(b)
	}
	copy(b[start:], value)
	e.word = old&keptMask | word
	e.writeHeader(kind, key, len(value), deadline)
	return true
}

// Extend pads the value with zeros to a greater length and returns true, if the record has the slack and was never lent.
func (e *Entry) Extend(length int) bool {
	kind, value := e.Value()
	if e.Lent() || length > cap(value) {
		return false
	}
	clear(value[len(value):length])
	return e.Overwrite(nil, kind, mem.String(value[:length]), e.Deadline())
}

// Rekey returns an entry with the same value and deadline under another key, in the same memory if it can. The old one is spent.
func (e *Entry) Rekey(stock *mem.Stock, key string) Entry {
	kind, value := e.View()
	if kind != Boxed {
		return e.Salvage().New(stock, kind, key, mem.String(value), e.Deadline())
	}
	e.box().key = strings.Clone(key)
	moved := Entry{word: e.word &^ (keptMask | lentBit), data: e.data}
	moved.Reweigh()
	return moved
}

// SetDeadline changes when the key expires. Adding or removing a deadline moves the key and the value.
func (e *Entry) SetDeadline(stock *mem.Stock, deadline int64) {
	if isBoxed(e.word) {
		e.box().deadline = deadline
		e.word &^= ttlBit
		if deadline != 0 {
			e.word |= ttlBit
		}
		return
	}
	if e.HasDeadline() != (deadline != 0) {
		e.toggleDeadline(stock)
	}
	if deadline != 0 {
		*e.data.Word(0) = uint64(deadline)
	}
}

// toggleDeadline opens the gap for a record's deadline, or closes it.
func (e *Entry) toggleDeadline(stock *mem.Stock) {
	_, key, value := e.sizes(e.word)
	rest := e.data.Bytes(headerSize(e.word) + key + value)[headerSize(e.word&ttlBit):]
	spare := e.Salvage()
	e.word = e.word&^lentBit ^ ttlBit
	gap := headerSize(e.word & ttlBit)
	b := spare.take(stock, allocSize(gap+len(rest)))
	copy(b[gap:], rest)
	e.data = mem.Base(b)
}
