package rdb

import (
	"github.com/marrow/marrow/object"
)

// decoder knows each kind's layout. Every value is read twice by the same code: skimmed, which
// only finds its end, and then built. So a count has been borne out before room is made for it.
type decoder struct {
	input
	cfg    *object.Config
	valkey bool

	skip    bool // what is unsupported goes to skipped
	skipped []Unsupported
	db      int

	// A compact value is lent from here, with its bytes where they lie, since a store only copies them.
	lent struct {
		list object.List
		hash object.Hash
		set  object.Set
		zset object.ZSet
	}
}

// compact is a value that may be one string of bytes.
type compact interface {
	object.Value
	Packed() []byte
}

// own returns a value, or if that is nil the text, in a form that shares nothing with the decoder.
func own(text string, value object.Value) object.Value {
	if value == nil {
		return object.NewString(text)
	}
	if c, ok := value.(compact); ok && c.Packed() != nil {
		return object.Clone(value)
	}
	return value
}

// value reads a value. It returns text for a string, and neither for what is skimmed, skipped, empty or wrong.
func (d *decoder) value(k kind) (text string, value object.Value) {
	if k == kindString {
		if text = d.text(); len(text) > object.MaxStringLen {
			d.check(object.ErrStringTooLong)
		}
		return text, nil
	}
	if value = d.collection(k); d.skim || d.err != nil || isEmpty(value) {
		return "", nil
	}
	return "", value
}

func (d *decoder) collection(k kind) object.Value {
	if d.valkey && k == kindValkeyHash {
		return d.hash(deadlineAfter)
	}
	switch k {
	case kindList, kindListZiplist, kindListZiplists, kindListNodes:
		return d.list(k)
	case kindSet:
		return d.set()
	case kindIntset:
		return load(d, &d.lent.set, object.LoadSet, object.Intset, d.blob())
	case kindSetListpack:
		return load(d, &d.lent.set, object.LoadSet, object.Listpack, d.blob())
	case kindZSet, kindZSetText:
		return d.zset(k)
	case kindZSetZiplist:
		return load(d, &d.lent.zset, object.LoadZSet, object.Listpack, d.ziplist())
	case kindZSetListpack:
		return load(d, &d.lent.zset, object.LoadZSet, object.Listpack, d.blob())
	case kindHash:
		return d.hash(noDeadlines)
	case kindTimedHashEarly:
		return d.hash(deadlineBefore)
	case kindTimedHash:
		return d.hash(delayBefore)
	case kindHashZipmap:
		return d.zipmap()
	case kindHashZiplist:
		return load(d, &d.lent.hash, object.LoadHash, object.Listpack, d.ziplist())
	case kindHashListpack:
		return load(d, &d.lent.hash, object.LoadHash, object.Listpack, d.blob())
	case kindTimedPack:
		d.time() // the soonest deadline, which may be stale
		fallthrough
	case kindTimedPackEarly:
		return load(d, &d.lent.hash, object.LoadHash, object.Listpackex, d.blob())
	case kindStream, kindStreamCounted, kindStreamActive, kindStreamIDMP, kindStreamNacked:
		return d.stream(k)
	case kindModule:
		return d.module()
	case kindOpaqueModule:
		d.fail(&Unsupported{ModuleValue, moduleID(d.number()).name(), d.db, d.key()})
	case kindArray:
		d.array()
	}
	return nil
}

// kind checks a byte that is no opcode.
func (d *decoder) kind(b byte) kind {
	const unused = 8
	k := kind(b)
	if k == unused || k > kindArray || d.valkey && k > kindValkeyHash {
		d.corrupt("unknown type %d", b)
	}
	return k
}

// building reports whether what has been read is to be kept.
func (d *decoder) building() bool { return !d.skim && d.err == nil }

// room returns how many of n items to make room for.
func (d *decoder) room(n int) int {
	if d.skim {
		return 0
	}
	return n
}

// nextItem is [input.more] for a loop that keeps none of its strings.
func (d *decoder) nextItem(left *int) bool {
	d.scratch = d.scratch[:0]
	return d.more(left)
}

// load makes a value of one compact string.
func load[V any, P interface {
	*V
	compact
}](d *decoder, slot P, from func(*object.Config, object.Encoding, []byte) (V, error), encoding object.Encoding, packed []byte) object.Value {
	if !d.building() {
		return nil
	}
	var err error
	*slot, err = from(d.cfg, encoding, packed)
	if d.check(err); slot.Packed() == nil {
		return P(new(*slot))
	}
	return slot
}
