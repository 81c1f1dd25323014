package store_test

import (
	"context"
	"math/rand/v2"
	"strconv"
	"strings"
	"time"

	"github.com/marrow/marrow/object"
	"github.com/marrow/marrow/store"
)

// A shape is a kind of value that grows and shrinks an item at a time. Any call may fail, as on a key of another type.
type shape struct {
	name      string
	threshold int // about the most items that it holds in its first encoding
	put       func(db *store.DB, key string, i int, text string)
	drop      func(db *store.DB, key string, i int) // nil if items cannot go, or if thin takes them
	depth     int                                   // of a list's compression
}

func (s *shape) options() store.Options {
	opts := store.Options{Encodings: object.DefaultConfig()}
	opts.Encodings.ListCompressDepth = s.depth
	return opts
}

// doomed picks nine items in ten, at random.
func doomed(i int) bool { return rand.NewPCG(7, uint64(i)).Uint64()%10 != 0 && i > 0 }

func (s *shape) fill(db *store.DB, key string, n int, text string) {
	for i := range n {
		s.put(db, key, i, text)
	}
}

func (s *shape) thin(db *store.DB, key string, n int) {
	_, _ = db.LRem(key, 0, doomedItem)
	for i := 0; i < n && s.drop != nil; i++ {
		if doomed(i) {
			s.drop(db, key, i)
		}
	}
}

const doomedItem = "an item that is to go"

func entryID(i int) store.XID { return store.XID{Ms: 1000 + uint64(i)*7} }

func push(db *store.DB, key string, i int, text string) {
	if doomed(i) {
		_, _ = db.RPush(key, doomedItem)
	} else {
		_, _ = db.RPush(key, text+keyN(i))
	}
}

func setField(db *store.DB, key string, i int, text string) { _, _ = db.HSet(key, keyN(i), text) }
func dropField(db *store.DB, key string, i int)             { _, _ = db.HDel(key, keyN(i)) }
func dropEntry(db *store.DB, key string, i int)             { _, _ = db.XDel(key, entryID(i)) }

func addEntry(db *store.DB, key string, i int, text string) {
	_, _ = db.XAdd(store.XAddArgs{Stream: key, ID: entryID(i), Values: []string{"field" + strconv.Itoa(i%7/6), text}})
}

// plainKeys has a key for each item.
var plainKeys = shape{
	name: "keys",
	put:  func(db *store.DB, _ string, i int, text string) { _ = db.Set(keyN(i), text, 0) },
	drop: func(db *store.DB, _ string, i int) { _, _ = db.Del(keyN(i)) },
}

var shapes = []shape{
	{name: "string", threshold: 255, put: func(db *store.DB, key string, i int, text string) {
		if i&(i-1) == 0 {
			_ = db.Set(key, strings.Repeat("x", i)+text, 0)
		}
	}},
	{name: "string with a TTL", threshold: 4096, put: func(db *store.DB, key string, i int, _ string) {
		if i&(i-1) == 0 {
			_ = db.Set(key, strings.Repeat("x", i), 0)
			_, _ = db.Expire(key, time.Hour)
		}
	}},
	{name: "appended string", threshold: 50, put: func(db *store.DB, key string, _ int, text string) { _, _ = db.Append(key, text) }},
	{name: "bitmap", threshold: 40, put: func(db *store.DB, key string, i int, _ string) { _, _ = db.SetBit(key, int64(i)*100, 1) }},
	{name: "HyperLogLog", threshold: 1700, put: func(db *store.DB, key string, i int, _ string) { _, _ = db.PFAdd(key, keyN(i)) }},
	{name: "list", threshold: 380, put: push},
	{name: "compressed list", threshold: 1200, put: push, depth: 1},
	{name: "hash", threshold: 512, put: setField, drop: dropField},
	{name: "hash with TTLs", threshold: 512, drop: dropField, put: func(db *store.DB, key string, i int, text string) {
		if setField(db, key, i, text); i%3 != 1 {
			_, _ = db.HExpire(key, time.Hour+time.Duration(i)*time.Second, keyN(i))
		}
	}},
	{
		name: "set", threshold: 128,
		put:  func(db *store.DB, key string, i int, _ string) { _, _ = db.SAdd(key, keyN(i)) },
		drop: func(db *store.DB, key string, i int) { _, _ = db.SRem(key, keyN(i)) },
	},
	{
		name: "set of integers", threshold: 512,
		put:  func(db *store.DB, key string, i int, _ string) { _, _ = db.SAdd(key, strconv.Itoa(i*99)) },
		drop: func(db *store.DB, key string, i int) { _, _ = db.SRem(key, strconv.Itoa(i*99)) },
	},
	{
		name: "sorted set", threshold: 128,
		put: func(db *store.DB, key string, i int, text string) {
			_, _ = db.ZAdd(key, store.Z{Score: float64(i * len(text) % 1009), Member: keyN(i)})
		},
		drop: func(db *store.DB, key string, i int) { _, _ = db.ZRem(key, keyN(i)) },
	},
	{name: "stream", threshold: 100, put: addEntry, drop: dropEntry},
	{
		name: "stream with groups", threshold: 100,
		put: func(db *store.DB, key string, i int, text string) {
			group := "group" + strconv.Itoa(i%2)
			if addEntry(db, key, i, text); i < 2 {
				_ = db.XGroupCreate(key, group, store.XAfter(store.XID{}))
			}
			_, _ = db.XReadGroup(context.Background(), store.XReadGroupArgs{Group: group, Consumer: keyN(i % 5), Streams: []string{key}, From: []store.XStart{store.XNew()}})
		},
		drop: func(db *store.DB, key string, i int) {
			_, _ = db.XAck(key, "group0", entryID(i))
			dropEntry(db, key, i)
		},
	},
	{name: "idempotent stream", threshold: 100, put: func(db *store.DB, key string, i int, text string) {
		_, _ = db.XAdd(store.XAddArgs{Stream: key, Values: []string{"f", text}, ProducerID: keyN(i % 3), IdempotentID: text + keyN(i)})
	}},
	{name: "Bloom filter", threshold: 100, put: func(db *store.DB, key string, i int, _ string) { _, _ = db.BFAdd(key, keyN(i)) }},
	{
		name: "cuckoo filter", threshold: 1024,
		put:  func(db *store.DB, key string, i int, _ string) { _, _ = db.CFAdd(key, keyN(i)) },
		drop: func(db *store.DB, key string, i int) { _, _ = db.CFDel(key, keyN(i)) },
	},
}
