package listpack

import (
	"bytes"
	"errors"
	"fmt"
)

// ErrCorrupt is wrapped by every error of [FromBytes].
var ErrCorrupt = errors.New("listpack: corrupt encoding")

// FromBytes checks every entry of b and returns a copy. Bytes that Redis 8.8 wrote come back
// unchanged. Other valid forms, such as an integer wider than it needs to be, become the usual one.
func FromBytes(b []byte) (*List, error) {
	if usualThroughout(b) {
		return &List{cloneBytes(b)}, nil
	}
	return rebuild(b)
}

// Load is [FromBytes] that lends b itself if it is in the usual form, as it nearly always is.
func Load(b []byte) (List, error) {
	if usualThroughout(b) {
		return List{b}, nil
	}
	l, err := rebuild(b)
	if err != nil {
		return List{}, err
	}
	return *l, nil
}

// usualThroughout reports whether b is sound, and is just what this package would write.
func usualThroughout(b []byte) bool {
	end := len(b) - 1
	if len(b) < EmptySize || len(b) > MaxSize || le.Uint32(b) != uint32(len(b)) || b[end] != tagEnd {
		return false
	}
	n := 0
	for at := headerSize; at < end; n++ {
		tag := b[at]
		size := int(fixedSize[tag])
		if size == 0 {
			var ok bool
			if size, ok = checkEntry(b[at:end]); !ok {
				return false
			}
		} else if size > end-at || int(b[at+size-1]) != size-1 {
			return false
		}
		// Neither a 7-bit integer nor a short word has a shorter form, and any other form is longer than the usual one.
		if tag >= tagInt13 || tag > tagStr6 && b[at+1] <= '9' {
			if e, _ := decode(b, at); usual(e).Size() != size {
				return false
			}
		}
		at += size
	}
	return int(le.Uint16(b[countOffset:])) == min(n, countUnknown)
}

func rebuild(b []byte) (*List, error) {
	size, n := 0, 0
	if err := validate(b, func(e Entry) { size, n = size+usual(e).Size(), n+1 }); err != nil {
		return nil, err
	}
	l := new(List)
	l.Grow(size)
	l.b = l.b[:EmptySize+size]
	at := headerSize
	err := validate(b, func(e Entry) { at += usual(e).put(l.b[at:]) })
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
	switch {
	case len(b) < EmptySize || len(b) > MaxSize:
		return fmt.Errorf("%w: %d bytes long", ErrCorrupt, len(b))
	case le.Uint32(b) != uint32(len(b)):
		return fmt.Errorf("%w: header says %d bytes, found %d", ErrCorrupt, le.Uint32(b), len(b))
	case b[len(b)-1] != tagEnd:
		return fmt.Errorf("%w: no end marker", ErrCorrupt)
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
