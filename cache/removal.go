package cache

import (
	"fmt"
	"log"
)

// Reason says why a value left the cache.
type Reason uint8

// The reasons. A value whose TTL has passed is Expired, whatever then removes it.
const (
	Deleted  Reason = iota + 1 // by Delete, Clear or Close, or because its source no longer has it
	Replaced                   // by a newer value
	Expired
	Evicted
)

// String returns the reason's name in lower case.
func (r Reason) String() string {
	if r < Deleted || r > Evicted {
		return fmt.Sprintf("Reason(%d)", r)
	}
	return [...]string{"deleted", "replaced", "expired", "evicted"}[r-Deleted]
}

type removal[K comparable, V any] struct {
	key   K
	value V
	why   Reason
}

func (c *Cache[K, V]) report(removed []removal[K, V]) {
	for i := range removed {
		c.tell(&removed[i])
	}
}

// tell contains a panic, which would hit a caller who has nothing to do with the key, or nobody.
func (c *Cache[K, V]) tell(r *removal[K, V]) {
	defer func() {
		if p := recover(); p != nil {
			c.complain(r.key, panicked(p))
		}
	}()
	c.opts.OnRemove(r.key, r.value, r.why)
}

// complain passes on an error that no caller gets.
func (c *Cache[K, V]) complain(key K, err error) {
	defer func() {
		if p := recover(); p != nil {
			log.Print(panicked(p))
		}
	}()
	if c.opts.OnError != nil {
		c.opts.OnError(key, err)
	} else if isPanic(err) {
		log.Print(err)
	}
}
