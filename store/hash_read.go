package store

import (
	"iter"

	"github.com/marrow/marrow/object"
)

// FieldValue is one field of a hash.
type FieldValue struct{ Field, Value string }

// HGet returns the value of a field, or [ErrNotFound] if the field or the key is missing.
func (c *commands) HGet(key, field string) (value string, err error) {
	var (
		deadline int64
		ok       bool
	)
	err = hashes.view(c, key, func(h object.Hash) { value, deadline, ok = h.Lookup(field) })
	if c.lapsed(key, field, deadline) {
		return "", ErrNotFound
	}
	return value, orNotFound(ok, err)
}

// HMGet returns the values of several fields.
func (c *commands) HMGet(key string, fields ...string) (values []Maybe[string], err error) {
	if len(fields) == 0 {
		return nil, errNoFields
	}
	stale := false
	err = hashes.view(c, key, func(h object.Hash) {
		now := c.nowFor(&h)
		values = make([]Maybe[string], len(fields))
		h.LookupEach(fields, func(i int, value string, deadline int64) {
			if overdue(deadline, now) {
				stale = true
			} else {
				values[i] = Some(value)
			}
		})
	})
	if stale {
		c.tidy(key, func(k cursor) { k.expireNamed(key, fields, 1) })
	}
	return values, err
}

// HExists reports whether a field exists.
func (c *commands) HExists(key, field string) (ok bool, err error) {
	var deadline int64
	err = hashes.view(c, key, func(h object.Hash) { deadline, ok = h.Deadline(field) })
	return ok && !c.lapsed(key, field, deadline), err
}

// HLen returns the number of fields. Only under [Options.LazyExpiry] does it count any that have expired but are not yet freed.
func (c *commands) HLen(key string) (n int64, err error) {
	err = hashes.view(c, key, func(h object.Hash) {
		if n = int64(h.Len()); h.Soonest() != 0 && !c.engine.opts.LazyExpiry {
			n -= int64(h.Overdue(c.nowFor(&h)))
		}
	})
	return n, err
}

// HStrLen returns the length of a field's value, which is 0 if it is missing.
func (c *commands) HStrLen(key, field string) (int64, error) {
	var (
		n        int
		deadline int64
	)
	err := hashes.view(c, key, func(h object.Hash) { n, deadline, _ = h.ValueLen(field) })
	if c.lapsed(key, field, deadline) {
		return 0, nil
	}
	return int64(n), err
}

// HGetAll returns every field and its value. A missing key gives an empty map.
func (c *commands) HGetAll(key string) (map[string]string, error) {
	pairs, err := c.HGetAllSlice(key)
	if err != nil {
		return nil, err
	}
	all := make(map[string]string, len(pairs)/2)
	for i := 0; i < len(pairs); i += 2 {
		all[pairs[i]] = pairs[i+1]
	}
	return all, nil
}

// HGetAllSlice is [DB.HGetAll] in the order of [DB.HKeys], with each field followed by its value, as [DB.HSet] takes them.
func (c *commands) HGetAllSlice(key string) (fieldsAndValues []string, err error) {
	return c.listFields(key, object.Fields|object.Values)
}

// HKeys returns the fields. In a small hash, those with a TTL come first, soonest first, and
// then the rest in the order they were added. A large hash has no order.
func (c *commands) HKeys(key string) ([]string, error) { return c.listFields(key, object.Fields) }

// HVals returns the values, in the order of [DB.HKeys].
func (c *commands) HVals(key string) ([]string, error) { return c.listFields(key, object.Values) }

// HRandField returns count different fields in random order, or all if there are fewer.
// A negative count asks for that many with repeats allowed, up to [MaxRepeats].
func (c *commands) HRandField(key string, count int64) ([]string, error) {
	return sampleFields(c, key, count, onlyField)
}

// HRandFieldWithValues is [DB.HRandField] with the values.
func (c *commands) HRandFieldWithValues(key string, count int64) ([]FieldValue, error) {
	return sampleFields(c, key, count, fieldAndValue)
}

// HScan is [DB.Scan] for the fields of a hash, and returns each followed by its value.
// A listpack comes back whole, whatever the cursor and the count.
func (c *commands) HScan(key string, cursor uint64, match string, count int64) (fieldsAndValues []string, next uint64, err error) {
	return c.scanFields(key, cursor, match, count, object.Fields|object.Values)
}

// HScanNoValues is [DB.HScan] without the values.
func (c *commands) HScanNoValues(key string, cursor uint64, match string, count int64) (fields []string, next uint64, err error) {
	return c.scanFields(key, cursor, match, count, object.Fields)
}

// HScanSeq yields the fields of a whole [DB.HScan]. The loop body may use the store. An error ends the loop.
func (c *commands) HScanSeq(key, match string) iter.Seq2[FieldValue, error] {
	return paged(func(cursor uint64) ([]FieldValue, uint64, error) {
		pairs, next, err := c.HScan(key, cursor, match, pageSize)
		page := make([]FieldValue, len(pairs)/2)
		for i := range page {
			page[i] = FieldValue{pairs[2*i], pairs[2*i+1]}
		}
		return page, next, err
	})
}

func onlyField(field, _ string) string             { return field }
func fieldAndValue(field, value string) FieldValue { return FieldValue{field, value} }

func (c *commands) listFields(key string, parts object.Parts) (texts []string, err error) {
	err = hashes.view(c, key, func(h object.Hash) { texts = h.AppendTo([]string{}, parts, c.nowFor(&h)) })
	return texts, err
}

func sampleFields[T any](c *commands, key string, count int64, part func(field, value string) T) (picks []T, err error) {
	if count < -MaxRepeats {
		return nil, errTooManyRepeats
	}
	err = c.viewLive(key, func(h object.Hash) {
		n := sampleSize(count, h.Len())
		picks = make([]T, 0, n)
		keep := func(field, value string) bool {
			picks = append(picks, part(field, value))
			return true
		}
		if count < 0 {
			h.SampleWithRepeats(n, nil)(keep)
		} else {
			h.Sample(n, nil)(keep)
		}
	})
	return picks, err
}

func (c *commands) scanFields(key string, cursor uint64, match string, count int64, parts object.Parts) (page []string, next uint64, err error) {
	n, err := scanCount(count)
	if err != nil {
		return nil, 0, err
	}
	err = hashes.view(c, key, func(h object.Hash) { page, next = h.Scan(nil, cursor, n, parts, c.nowFor(&h)) })
	if parts == object.Fields {
		return matching(page, match, 1), next, err
	}
	return matching(page, match, 2), next, err
}
