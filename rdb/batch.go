package rdb

import "github.com/marrow/marrow/object"

const (
	batchSize = 256 << 10
	// A batch lets go of buffers that one large value has grown past this.
	maxKeptSize = 16 * batchSize
)

// Batch is a run of whole keys of one database, as yet undecoded. The zero Batch is
// ready for [Reader.ReadBatch], which reuses its memory.
type Batch struct {
	DB int
	// SizeHint is how many keys the file says that the database has, in the
	// first batch after it says so, and otherwise 0. It may be false.
	SizeHint int

	keys []storedKey
	dec  decoder
	name []byte // room for a key that is not stored as it is
}

type storedKey struct {
	deadline int64
	at       int // of its name
	kind     kind
}

// Len returns the number of keys, of which Decode drops any empty collections.
func (b *Batch) Len() int { return len(b.keys) }

// Size returns the bytes of the file that the batch covers.
func (b *Batch) Size() int { return len(b.dec.buf) }

// Decode checks and builds each key, and stops at the first [*Error] or at put's error. It needs
// nothing of the [Reader], so batches can be decoded on other goroutines while reading goes on.
//
// A string comes as text, with a nil value. Key and text are lent for the call, and so is a collection
// in a compact encoding, whose Packed is not nil: only read it, or keep an [object.Clone]. Any other value is
// put's to keep. The deadline is a positive Unix millisecond, or 0 for none.
func (b *Batch) Decode(put func(key, text string, value object.Value, deadline int64) error) error {
	for _, stored := range b.keys {
		switch key, text, value := b.decode(stored); {
		case b.dec.err != nil:
			return b.dec.err
		case value != nil || stored.kind == kindString:
			if err := put(key, text, value, stored.deadline); err != nil {
				return err
			}
		}
	}
	return nil
}

func (b *Batch) decode(stored storedKey) (key, text string, value object.Value) {
	d := &b.dec
	d.at, d.keyAt = stored.at, stored.at
	if key = d.text(); len(d.scratch) > 0 {
		b.name, d.scratch = d.scratch, b.name[:0]
	}
	text, value = d.value(stored.kind)
	d.scratch = d.scratch[:0]
	return key, text, value
}

// reset empties the batch, and returns its buffer.
func (b *Batch) reset() []byte {
	buf := reusable(b.dec.buf)
	*b = Batch{keys: b.keys[:0], name: reusable(b.name), dec: decoder{input: input{scratch: reusable(b.dec.scratch)}}}
	return buf
}

func reusable(b []byte) []byte {
	if cap(b) > maxKeptSize {
		return nil
	}
	return b[:0]
}
