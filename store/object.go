package store

import (
	"time"

	"github.com/marrow/marrow/internal/evict"
	"github.com/marrow/marrow/internal/mem"
	"github.com/marrow/marrow/internal/num"
	"github.com/marrow/marrow/internal/record"
	"github.com/marrow/marrow/object"
)

// maxEmbstr is the most bytes of key and value together that Redis 8.8 keeps in one allocation.
const maxEmbstr = 41

// objectOf returns an entry's value. A collection shares the entry's memory.
func (e *engine) objectOf(entry *record.Entry) (value object.Value) {
	kind, packed := entry.Value()
	switch kind {
	case record.Boxed:
		return entry.Object()
	case record.List:
		value = new(object.List)
	case record.Hash, record.TimedHash:
		value = new(object.Hash)
	case record.Set, record.Intset:
		value = new(object.Set)
	case record.ZSet:
		value = new(object.ZSet)
	default:
		return object.NewString(mem.String(packed))
	}
	e.unpack(value, kind, packed)
	return value
}

// kinds holds the type of each kind of record, and for a collection, its encoding.
var kinds = [record.Boxed]struct {
	typ      object.Type
	encoding object.Encoding
}{
	record.String:    {typ: object.TypeString},
	record.Text:      {typ: object.TypeString},
	record.Raw:       {typ: object.TypeString},
	record.List:      {object.TypeList, object.Listpack},
	record.Hash:      {object.TypeHash, object.Listpack},
	record.TimedHash: {object.TypeHash, object.Listpackex},
	record.Set:       {object.TypeSet, object.Listpack},
	record.Intset:    {object.TypeSet, object.Intset},
	record.ZSet:      {object.TypeZSet, object.Listpack},
}

func typeOf(entry *record.Entry) object.Type {
	if kind := entry.Kind(); kind != record.Boxed {
		return kinds[kind].typ
	}
	return entry.Object().Type()
}

// putObject stores a collection that nothing else refers to. An empty one deletes the key.
func (k *cursor) putObject(key string, value collection, deadline int64, class Events, event string) error {
	if value.Len() == 0 {
		k.remove(Deleted)
		return nil
	}
	return k.putEntry(key, entryOf(&k.sh.stock, key, value, deadline), class, event)
}

// entryOf copies a value that has a compact encoding, and keeps any other.
func entryOf(stock *mem.Stock, key string, value object.Value, deadline int64) record.Entry {
	if kind, packed := pack(value); packed != nil {
		if len(packed) <= record.MaxBytes {
			return record.New(stock, kind, key, mem.String(packed), deadline)
		}
		value = object.Clone(value)
	}
	return record.NewBoxed(key, value, deadline)
}

func (k *cursor) putEntry(key string, entry record.Entry, class Events, event string) error {
	err := k.admit(key, entry.Size())
	if err == nil {
		k.logEntry(&entry)
		k.put(entry, Replaced)
		k.notify(key, class, event)
	}
	return err
}

// inspect reads something about a key without counting an access.
func inspect[T any](c *commands, key string, fn func(*record.Entry) T) (result T, err error) {
	l, err := c.peek(key)
	if err != nil {
		return result, err
	}
	defer l.done()
	return fn(l.entry), nil
}

// Type returns "string", "list", "hash", "set", "zset" or another [object.Type], or "none" for a missing key.
func (c *commands) Type(key string) (string, error) {
	typ, err := inspect(c, key, typeOf)
	if err != nil && ignoreMissing(err) == nil {
		return "none", nil
	}
	return string(typ), err
}

// ObjectEncoding returns the name that Redis 8.8 has for the value's present form, such as "listpack".
func (c *commands) ObjectEncoding(key string) (string, error) {
	encoding, err := inspect(c, key, encodingOf)
	return string(encoding), err
}

func encodingOf(entry *record.Entry) object.Encoding {
	kind, value := entry.View()
	if kind == record.Boxed {
		return entry.Object().Encoding()
	} else if !kind.IsString() {
		return kinds[kind].encoding
	}
	if _, ok := num.ParseInt(mem.String(value)); ok && kind == record.String {
		return object.Int
	}
	if kind != record.Raw && len(entry.Key())+len(value) <= maxEmbstr {
		return object.Embstr
	}
	return object.Raw
}

// ObjectIdleTime returns the whole seconds since the key was last used, or under an LRM policy, written.
func (c *commands) ObjectIdleTime(key string) (time.Duration, error) {
	return inspect(c, key, func(entry *record.Entry) time.Duration { return c.engine.tracker.Idle(entry.Usage()) })
}

// ObjectFreq returns the key's logarithmic access counter, which only the LFU policies keep.
func (c *commands) ObjectFreq(key string) (int64, error) {
	tracker := &c.engine.tracker
	var order evict.Order
	count, err := inspect(c, key, func(entry *record.Entry) int {
		order = tracker.Order
		return tracker.Frequency(entry.Usage())
	})
	if err == nil && order != evict.LFU {
		return 0, invalid("ObjectFreq needs an LFU policy")
	}
	return int64(count), err
}

// MemoryUsage returns the heap bytes of a key and its value, with its share of the table.
func (c *commands) MemoryUsage(key string) (int64, error) {
	l, err := c.peek(key)
	if err != nil {
		return 0, err
	}
	defer l.done()
	return c.spaces[c.engine.shardOf(l.hash)].memoryOf(l.entry), nil
}

func (sp *space) memoryOf(entry *record.Entry) int64 {
	const tooFew = 16 // below which a table's size is a matter of chance, and of a few hundred bytes
	share := record.Overhead
	if n := sp.table.Len(); n >= tooFew {
		share = (sp.structure + n/2) / n
	}
	return int64(entry.Size() + share)
}
