package command

import (
	"crypto/sha1"
	"crypto/subtle"
	"encoding/hex"
	"slices"

	"github.com/marrow/marrow/store"
)

// contentDigest stands for some data, whatever its encoding. That of nothing is all zeros.
// Digests can be compared between marrow stores, but not with Redis's.
type contentDigest [sha1.Size]byte

// include adds an item to a collection whose order does not matter.
func (d *contentDigest) include(parts ...Reply) {
	item := sha1.Sum(Array(parts...).AppendRESP(nil, 2))
	subtle.XORBytes(d[:], d[:], item[:])
}

func (d contentDigest) reply() Reply { return Status(hex.EncodeToString(d[:])) }

// contentReads has, for each type, the command that lists a value: its name, and what follows the key.
var contentReads = map[string][]string{
	"string": {"GET"}, "list": {"LRANGE", "0", "-1"}, "set": {"SMEMBERS"}, "hash": {"HGETALL"},
	"zset": {"ZRANGE", "0", "-1", "WITHSCORES"}, "stream": {"XRANGE", "-", "+"},
	"MBbloom--": {"BF.INFO"}, "MBbloomCF": {"CF.INFO"},
}

// query runs a command inside a transaction, and leaves it out of the statistics.
func (c *Call) query(tx *store.Tx, args ...string) Reply {
	inner := c.Within(tx)
	spec, reply := inner.Find(args)
	if reply.IsError() {
		return reply
	}
	inner.Spec, inner.Args = spec, args
	return spec.Run(&inner)
}

func (c *Call) digestOf(tx *store.Tx, key string) (d contentDigest) {
	typ, _ := tx.Type(key)
	read, exists := contentReads[typ]
	if !exists {
		return d
	}
	_, volatile, _ := tx.TTL(key)
	d.include(Bulk(typ), Bool(volatile))
	switch value := c.query(tx, slices.Concat(read[:1], []string{key}, read[1:])...); typ {
	case "set":
		for member := range value.All() {
			d.include(member)
		}
	case "hash":
		for i := 0; i < value.Len(); i += 2 {
			deadline := c.query(tx, "HPEXPIRETIME", key, "FIELDS", "1", value.At(i).Text()).At(0)
			d.include(value.At(i), value.At(i+1), Bool(deadline.Int() > 0))
		}
	default:
		d.include(value)
	}
	return d
}

func debugDigestValue(c *Call, keys []string) Reply {
	return c.unnoticed(func(tx *store.Tx) Reply {
		digests := make([]contentDigest, len(keys))
		for i, key := range keys {
			digests[i] = c.digestOf(tx, key)
		}
		return arrayOf(digests, contentDigest.reply)
	})
}

func debugDigest(c *Call, _ []string) Reply {
	return c.unnoticed(func(tx *store.Tx) Reply {
		var all contentDigest
		for view, keys := range keysByDatabase(tx) {
			for _, key := range keys {
				all.include(Int(int64(view.Index())), Bulk(key), c.digestOf(view, key).reply())
			}
		}
		return all.reply()
	})
}
