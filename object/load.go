package object

import (
	"errors"
	"math"

	"github.com/marrow/marrow/internal/num"
	"github.com/marrow/marrow/intset"
	"github.com/marrow/marrow/listpack"
	"github.com/marrow/marrow/stream"
)

// MaxDeadline is the latest deadline of a hash field in Redis, and the latest that is loaded.
const MaxDeadline = 1<<46 - 1

var (
	errEncoding = errors.New("object: not a compact encoding of that type")
	errPartItem = errors.New("object: a listpack ends within an item")
	errRepeat   = errors.New("object: a field or member appears twice")
	errTooLong  = errors.New("object: a field, value or member is too long")
	errDeadline = errors.New("object: a field's deadline is out of range or out of order")
	errScore    = errors.New("object: a score is not a number")
	errOrder    = errors.New("object: a sorted set is out of order")
)

// loadItems checks a listpack of items with unique keys.
func loadItems(packed []byte, a arity) (listpack.List, error) {
	pack, err := listpack.Load(packed)
	switch {
	case err != nil:
	case pack.Len()%int(a) != 0:
		err = errPartItem
	case pack.HasRepeats(int(a)):
		err = errRepeat
	}
	return pack, err
}

// LoadList checks the bytes of a list in a [Listpack], and returns it. It may adopt them.
func LoadList(cfg *Config, encoding Encoding, packed []byte) (l List, err error) {
	if encoding != Listpack {
		return List{}, errEncoding
	}
	l = List{cfg: cfg}
	if l.packed, err = listpack.Load(packed); err == nil && !l.fits(&l.packed) {
		b := BuildList(cfg)
		b.items().PushListpack(l.packed.Clone())
		return b.list, nil
	}
	return l, err
}

// fits reports whether a list that is loaded with just these items is a [Listpack].
func (l *List) fits(items *listpack.List) bool {
	fill := l.fill()
	return items.Len() <= min(fill.MaxLen(), math.MaxUint16-1) && (fill >= 0 || items.Size() <= fill.MaxSize())
}

// LoadHash checks the bytes of a hash in a [Listpack] or a [Listpackex], and returns it. It may adopt them.
func LoadHash(cfg *Config, encoding Encoding, packed []byte) (h Hash, err error) {
	if encoding != Listpack && encoding != Listpackex {
		return Hash{}, errEncoding
	}
	h = Hash{cfg: cfg, timed: encoding == Listpackex}
	if h.items.pack, err = loadItems(packed, h.arity()); err != nil {
		return Hash{}, err
	}
	if h.timed && !soonestFirst(&h.items.pack) {
		return Hash{}, errDeadline
	}
	if h.Len() > cfg.orDefault().HashMaxListpackEntries {
		h.convert(0)
	}
	return h, nil
}

func soonestFirst(pack *listpack.List) bool {
	var before int64
	for p := pack.First(); p != listpack.End; {
		var entry listpack.Entry
		entry, p = pack.Read(pack.Skip(p, 2))
		deadline, ok := entry.Int()
		if !ok || deadline > MaxDeadline {
			return false
		}
		if deadline == 0 {
			deadline = math.MaxInt64
		}
		if deadline < before {
			return false
		}
		before = deadline
	}
	return true
}

// LoadSet checks the bytes of a set in an [Intset] or a [Listpack], and returns it. It may adopt them.
func LoadSet(cfg *Config, encoding Encoding, packed []byte) (s Set, err error) {
	if encoding != Listpack && encoding != Intset {
		return Set{}, errEncoding
	}
	s = Set{cfg: cfg}
	if encoding == Intset {
		if s.ints, err = intset.Load(packed); err != nil {
			return Set{}, err
		}
		if s.Len() > cfg.orDefault().SetMaxIntsetEntries {
			s.leaveIntset(0, false)
		}
		return s, nil
	}
	if s.items.pack, err = loadItems(packed, setArity); err != nil {
		return Set{}, err
	}
	if s.Len() > cfg.orDefault().SetMaxListpackEntries {
		s.items.convert(setArity, 0)
	}
	return s, nil
}

// LoadZSet checks the bytes of a sorted set in a [Listpack], and returns it. It may adopt them.
func LoadZSet(cfg *Config, encoding Encoding, packed []byte) (ZSet, error) {
	if encoding != Listpack {
		return ZSet{}, errEncoding
	}
	pack, err := loadItems(packed, hashArity)
	if err == nil {
		err = checkOrder(&pack)
	}
	if err != nil {
		return ZSet{}, err
	}
	z := ZSet{cfg: cfg, small: zpack{pack}}
	z.Reserve(z.Len())
	return z, nil
}

func checkOrder(pack *listpack.List) error {
	var before listpack.Entry
	lowest := math.NaN() // nothing is below it or equal to it
	for p := pack.First(); p != listpack.End; {
		var member, stored listpack.Entry
		member, p = pack.Read(p)
		stored, p = pack.Read(p)
		score, ok := checkScore(stored)
		switch {
		case !ok:
			return errScore
		case score < lowest || score == lowest && before.Compare(new(digits).lend(member)) > 0:
			return errOrder
		}
		before, lowest = member, score
	}
	return nil
}

// checkScore is the [zpack.scoreOf] that takes nothing on trust. That one reads no hexadecimal.
func checkScore(e listpack.Entry) (float64, bool) {
	text, isText := e.View()
	if n, _ := e.Int(); !isText {
		return float64(n), true
	}
	score, ok := num.ParseScore(text)
	hex := len(text) > 2 && (text[1]|0x20 == 'x' || text[2]|0x20 == 'x')
	return score, ok && !hex
}

// LoadStream is [stream.FromSnapshot] with the limits of cfg, and with its window if the snapshot has none.
func LoadStream(cfg *Config, snap stream.Snapshot) (*Stream, error) {
	if cfg = cfg.orDefault(); snap.Window == (stream.Window{}) {
		snap.Window = cfg.streamWindow()
	}
	s, err := stream.FromSnapshot(snap)
	if err != nil {
		return nil, err
	}
	s.Limits = cfg.StreamLimits()
	return &Stream{s}, nil
}
