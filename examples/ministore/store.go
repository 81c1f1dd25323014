package main

import (
	"errors"
	"iter"
	"sync"

	"github.com/marrow/marrow/dict"
	"github.com/marrow/marrow/object"
)

// The errors of a Store.
var (
	ErrNotFound  = errors.New("not found")
	ErrWrongType = errors.New("the key holds another type")
)

// Store maps keys to sets and hashes. The zero Store is empty, and safe for concurrent use.
type Store struct {
	mu   sync.RWMutex // reads of a dict or an object change nothing, so they can share it
	keys dict.Dict[string, object.Value]
}

// SAdd adds a member to a set.
func (s *Store) SAdd(key, member string) error {
	return write(s, key, func(set *object.Set) { set.Add(member) })
}

// HSet stores a field of a hash.
func (s *Store) HSet(key, field, value string) error {
	return write(s, key, func(h *object.Hash) { h.Set(field, value) })
}

// HDel removes a field of a hash.
func (s *Store) HDel(key, field string) error {
	return write(s, key, func(h *object.Hash) { h.Delete(field) })
}

// HGet returns a field of a hash. Strings from an object never change, so it can outlive the lock.
func (s *Store) HGet(key, field string) (string, error) {
	s.mu.RLock()
	defer s.mu.RUnlock()
	h, err := find[object.Hash](s, key)
	if err != nil {
		return "", err
	}
	if value, ok := h.Get(field); ok {
		return value, nil
	}
	return "", ErrNotFound
}

// Encoding says how a key's value is held, or is empty if there is none.
func (s *Store) Encoding(key string) object.Encoding {
	s.mu.RLock()
	defer s.mu.RUnlock()
	if v, ok := s.keys.Get(key); ok {
		return v.Encoding()
	}
	return ""
}

// Keys yields, once each, the keys that are there throughout. It locks for a few keys at a time.
func (s *Store) Keys() iter.Seq[string] {
	return func(yield func(string) bool) {
		for cursor, more := uint64(0), true; more; more = cursor != 0 {
			var page []string
			s.mu.RLock()
			cursor = s.keys.Scan(cursor, func(key string, _ object.Value) { page = append(page, key) })
			s.mu.RUnlock()
			for _, key := range page {
				if !yield(key) {
					return
				}
			}
		}
	}
}

// collection is a pointer to one of object's types.
type collection[T any] interface {
	*T
	object.Value
}

// find returns a key's value. As in Redis, a missing key is an empty value of any type.
func find[T any, P collection[T]](s *Store, key string) (P, error) {
	v, ok := s.keys.Get(key)
	if !ok {
		return new(T), nil
	}
	if typed, ok := v.(P); ok {
		return typed, nil
	}
	return nil, ErrWrongType
}

// write changes a key's value, and keeps it unless it is left empty.
func write[T any, P collection[T]](s *Store, key string, change func(P)) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	v, err := find[T, P](s, key)
	if err != nil {
		return err
	}
	if change(v); v.Len() == 0 {
		s.keys.Delete(key)
	} else {
		s.keys.Set(key, v)
	}
	return nil
}
