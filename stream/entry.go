package stream

import (
	"iter"
	"time"
)

// Entry is one record of a stream.
type Entry struct {
	ID ID
	// Values holds field, value, field, value and so on, in the order in which they were added.
	// It is nil for a pending entry that has been deleted, and where only IDs were asked for.
	Values []string
	// Claimed is nil, unless the entry was read by [Consumer.ClaimIdle].
	Claimed *Delivery
}

// Delivery is the state of a pending entry just before it was claimed.
type Delivery struct {
	Idle       time.Duration // since it was last delivered, or since 1970 if it was given up
	Deliveries int64
}

// Get returns the first value of a field.
func (e Entry) Get(field string) (value string, ok bool) {
	for f, v := range e.All() {
		if f == field {
			return v, true
		}
	}
	return "", false
}

// All yields the fields and their values.
func (e Entry) All() iter.Seq2[string, string] {
	return func(yield func(string, string) bool) {
		for i := 1; i < len(e.Values); i += 2 {
			if !yield(e.Values[i-1], e.Values[i]) {
				return
			}
		}
	}
}
