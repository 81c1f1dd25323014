package listpack

import (
	"bytes"
	"errors"
	"fmt"
)

// ErrCorrupt is wrapped by every error of [FromBytes] and [Load].
var ErrCorrupt = errors.New("listpack: corrupt encoding")

// FromBytes checks every entry of b and returns a copy. Bytes that Redis 8.8 wrote come back
// unchanged. Other valid forms, such as an integer wider than it needs to be, become the usual one.
func FromBytes(b []byte) (*List, error) {
	l, err := Load(b)
	if err != nil {
		return nil, err
	}
	return new(l.Clone()), nil
}

// Load is [FromBytes] that adopts b itself if it is in the usual form, as it nearly always is.
func Load(b []byte) (List, error) {
	if err := checkFrame(b); err != nil {
		return List{}, err
	}
	if usualThroughout(b) {
		return List{b}, nil
	}
	return rebuild(b)
}

// checkFrame checks what lies around the entries, but for their count.
func checkFrame(b []byte) error {
	switch {
	case len(b) < EmptySize || len(b) > MaxSize:
		return fmt.Errorf("%w: %d bytes long", ErrCorrupt, len(b))
	case le.Uint32(b) != uint32(len(b)):
		return fmt.Errorf("%w: header says %d bytes, found %d", ErrCorrupt, le.Uint32(b), len(b))
	case b[len(b)-1] != tagEnd:
		return fmt.Errorf("%w: no end marker", ErrCorrupt)
	}
	return nil
}

// usualThroughout reports whether the entries in a sound frame are just what this package would write.
func usualThroughout(b []byte) bool {
	entries := b[:len(b)-1]
	at, n := skipEvenWords(entries)
	for ; at < len(entries); n++ {
		tag := entries[at]
		if backlen := wordBacklen(tag); isWord(entries, at, backlen) {
			at += backlen + 1
			continue
		}
		size := int(fixedSize[tag])
		if size == 0 {
			var ok bool
			if size, ok = checkEntry(entries[at:]); !ok {
				return false
			}
		} else if size > len(entries)-at || int(entries[at+size-1]) != size-1 {
			return false
		}
		if tag > tagStr6 && !isUsual(entries[at:at+size]) { // the lower tags have no other form
			return false
		}
		at += size
	}
	return int(le.Uint16(b[countOffset:])) == min(n, countUnknown)
}

// isUsual reports whether a sound entry is in its usual form. Any other is longer.
func isUsual(entry []byte) bool {
	e, _ := decode(entry, 0)
	if e.isInt {
		_, head := intHead(e.n)
		return head+1 == len(entry)
	}
	return Of(e.text).Size() == len(entry)
}

// wordBacklen returns the backlen of a short string with this tag, without waiting for a load from fixedSize.
func wordBacklen(tag byte) int { return int(tag) - tagStr6 + 1 }

// isWord reports whether the entry at an offset, whose tag calls for this backlen, is a whole string
// of 1 to 63 bytes that cannot be a number.
func isWord(b []byte, at, backlen int) bool {
	return backlen > 1 && backlen <= tagInt13-tagStr6 && at+backlen < len(b) && int(b[at+backlen]) == backlen && b[at+1] > '9'
}

// skipEvenWords passes a first run of words of one length, in steps that wait for no load, as in [skipForward].
func skipEvenWords(b []byte) (at, n int) {
	if len(b) == headerSize {
		return headerSize, 0
	}
	tag := b[headerSize]
	backlen := wordBacklen(tag)
	for at = headerSize; isWord(b, at, backlen) && b[at] == tag; at += backlen + 1 {
		n++
	}
	return at, n
}

// rebuild checks b, and writes it again in the usual form.
func rebuild(b []byte) (l List, err error) {
	size, n := 0, 0
	if err := validate(b, func(e Entry) { size, n = size+usual(e).Size(), n+1 }); err != nil {
		return List{}, err
	}
	l.Grow(size)
	l.b = l.b[:EmptySize+size]
	at := headerSize
	err = validate(b, func(e Entry) { at += usual(e).put(l.b[at:]) })
	l.seal(n)
	return l, err
}

// usual turns an integer that was stored as text into a number.
func usual(e Entry) Entry {
	if e.isInt {
		return e
	}
	return Of(e.text)
}

// validate checks b, and hands each sound entry to visit.
func validate(b []byte, visit func(Entry)) error {
	if err := checkFrame(b); err != nil {
		return err
	}
	n := 0
	for at := headerSize; at < len(b)-1; n++ {
		size, ok := checkEntry(b[at : len(b)-1])
		if !ok {
			return fmt.Errorf("%w: bad entry at offset %d", ErrCorrupt, at)
		}
		e, _ := decode(b, at)
		visit(e)
		at += size
	}
	if said := int(le.Uint16(b[countOffset:])); said != countUnknown && said != n {
		return fmt.Errorf("%w: header says %d entries, found %d", ErrCorrupt, said, n)
	}
	return nil
}

// checkEntry returns the size of the entry that starts b, if all of it is there.
func checkEntry(b []byte) (size int, ok bool) {
	if size = int(fixedSize[b[0]]); size != 0 {
		return size, size <= len(b) && int(b[size-1]) == size-1
	}
	if b[0] > tagStr32 || len(b) < 3 || b[0] == tagStr32 && len(b) < 6 {
		return 0, false
	}
	head, n := longString(b, 0)
	if n < 0 || n > len(b)-head {
		return 0, false
	}
	n += head
	size = withBacklen(n)
	if n >= 1<<7 && withBacklen(n+1) > size+1 && n < len(b) && b[n] == 0 {
		size++ // Redis 7.0 pads a backlen of all ones with a zero byte
	}
	var backlen [5]byte
	putBacklen(backlen[:size-n], n)
	return size, bytes.HasPrefix(b[n:], backlen[:size-n])
}
