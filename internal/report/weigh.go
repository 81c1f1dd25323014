package report

import (
	"errors"
	"math/rand/v2"

	"github.com/marrow/marrow/dict"
	"github.com/marrow/marrow/internal/num"
	"github.com/marrow/marrow/internal/record"
	"github.com/marrow/marrow/object"
	"github.com/marrow/marrow/store"
)

// These follow package store, and tests compare the results with a real one.
const (
	maxEmbstr = 41 // bytes of key and value
	shards    = 64
)

type packer interface{ Packed() []byte }

func (k *Key) weighString(text string) {
	k.Type, k.Encoding, k.Len = object.TypeString, object.Raw, len(text)
	k.Memory = int64(record.Size(record.String, len(k.Name), len(text), k.Deadline) + record.Overhead)
	if _, ok := num.ParseInt(text); ok {
		k.Encoding = object.Int
	} else if len(k.Name)+len(text) <= maxEmbstr {
		k.Encoding = object.Embstr
	}
}

// weigh returns the memory of the key if it held this collection, with a usual share of its table.
func (k *Key) weigh(value object.Value) int64 {
	if p, ok := value.(packer); ok && p.Packed() != nil {
		return k.weighPacked(len(p.Packed()))
	}
	entry := record.NewBoxed(k.Name, value, k.Deadline)
	return int64(entry.Size() + record.Overhead)
}

// weighPacked is weigh for a listpack or an intset, whose records all have one shape.
func (k *Key) weighPacked(size int) int64 {
	return int64(record.Size(record.Hash, len(k.Name), size, k.Deadline) + record.Overhead)
}

// overhead returns what a store of these databases takes beyond the memory of its keys.
func overhead(databases []Usage) (bytes int64, err error) {
	db, err := store.Open(store.Options{})
	if err != nil {
		return 0, err
	}
	defer func() { err = errors.Join(err, db.Close()) }()
	for i, u := range databases {
		if u.Keys == 0 {
			continue
		}
		bytes += tableMemory(u.Keys) - u.Keys*record.Overhead
		if _, err := db.Select(min(i, store.Databases-1)); err != nil {
			return 0, err
		}
	}
	return bytes + db.Stats().UsedMemory, nil
}

// tableMemory fills a few shards' tables as a load would, and scales them up.
func tableMemory(keys int64) int64 {
	const samples, mostKeys = 8, 2048
	each := int(min(max(keys/shards, 1), mostKeys))
	rng := rand.New(rand.NewPCG(1, 1))
	var bytes int
	for range samples {
		table := dict.NewTable(func(*record.Entry) uint64 { return 0 }) // it never resizes
		table.Reserve(each)
		for range each {
			table.Insert(rng.Uint64(), record.Entry{})
		}
		bytes += table.MemoryUsage()
	}
	return keys * int64(bytes) / int64(samples*each)
}
