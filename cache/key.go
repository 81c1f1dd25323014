package cache

import (
	"math/rand/v2"
	"reflect"

	"github.com/marrow/marrow/dict"
)

// keys hashes keys, and knows those that no table can hold.
type keys[K comparable] struct {
	// hash gives bits 0-5 and 32-63 to the table, 6-11 to the choice of shard, and the rest to eviction.
	hash func(K) uint64
	// suspect says that K can hold a NaN, or an interface whose value == panics on. Comparing
	// such a key with a usable one is simply false, so only writes have to check.
	suspect bool
}

func newKeys[K comparable]() keys[K] {
	hash := dict.Hasher[K](rand.Uint64())
	if !isSuspect(reflect.TypeFor[K]()) {
		return keys[K]{hash: hash}
	}
	return keys[K]{suspect: true, hash: func(key K) uint64 {
		if !equalsItself(key) {
			return 0
		}
		return hash(key)
	}}
}

func (k *keys[K]) usable(key K) bool { return !k.suspect || equalsItself(key) }

func equalsItself[K comparable](key K) bool {
	defer func() { _ = recover() }()
	same := key
	return key == same
}

func isSuspect(t reflect.Type) bool {
	switch t.Kind() {
	case reflect.Float32, reflect.Float64, reflect.Complex64, reflect.Complex128, reflect.Interface:
		return true
	case reflect.Array:
		return isSuspect(t.Elem())
	case reflect.Struct:
		for field := range t.Fields() {
			if isSuspect(field.Type) {
				return true
			}
		}
	}
	return false
}

// textIn returns the bytes of the strings in a key.
func textIn(key reflect.Value) (n int64) {
	switch key.Kind() {
	case reflect.String:
		return int64(key.Len())
	case reflect.Interface:
		return textIn(key.Elem())
	case reflect.Array:
		for i := range key.Len() {
			n += textIn(key.Index(i))
		}
	case reflect.Struct:
		for _, field := range key.Fields() {
			n += textIn(field)
		}
	}
	return n
}
