package store

import (
	"github.com/zeebo/xxh3"

	"github.com/marrow/marrow/internal/record"
)

// Condition is a test of a key's string, for [SetArgs] and [DB.DelEx]. A missing
// key equals nothing. The zero Condition passes any key of any type.
type Condition struct {
	value    string
	digest   uint64
	test     bool
	byDigest bool
	negated  bool
}

// IfEqual passes a key that holds this string.
func IfEqual(value string) Condition { return Condition{test: true, value: value} }

// IfNotEqual passes a key that does not hold this string.
func IfNotEqual(value string) Condition { return Condition{test: true, value: value, negated: true} }

// IfDigest passes a key whose [DB.Digest] is this.
func IfDigest(digest uint64) Condition { return Condition{test: true, byDigest: true, digest: digest} }

// IfNotDigest passes a key whose [DB.Digest] is not this.
func IfNotDigest(digest uint64) Condition {
	return Condition{test: true, byDigest: true, digest: digest, negated: true}
}

func (c *Condition) passes(entry *record.Entry) (bool, error) {
	if !c.test {
		return true, nil
	}
	t, err := textOf(entry)
	switch {
	case err != nil:
		return false, err
	case entry == nil:
		return c.negated, nil
	case c.byDigest:
		return (xxh3.HashString(t.borrow()) == c.digest) != c.negated, nil
	}
	return (t.borrow() == c.value) != c.negated, nil
}
