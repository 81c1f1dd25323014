package store

import (
	"iter"
	"math"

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
	value, err := c.HGet(key, field)
	return int64(len(value)), ignoreMissing(err)
}

// HGetAll returns every field and its value. A missing key gives an empty map.
func (c *commands) HGetAll(key string) (all map[string]string, err error) {
	err = hashes.view(c, key, func(h object.Hash) {
		all = make(map[string]string, h.Len())
		c.eachField(&h, func(field, value string) { all[field] = value })
	})
	return all, err
}

// HGetAllSlice is [DB.HGetAll] in the order of [DB.HKeys], with each field followed by its value, as [DB.HSet] takes them.
func (c *commands) HGetAllSlice(key string) (fieldsAndValues []string, err error) {
	err = hashes.view(c, key, func(h object.Hash) {
		fieldsAndValues = make([]string, 0, 2*h.Len())
		c.eachField(&h, func(field, value string) { fieldsAndValues = append(fieldsAndValues, field, value) })
	})
	return fieldsAndValues, err
}

func (c *commands) eachField(h *object.Hash, visit func(field, value string)) {
	h.ScanAt(c.nowFor(h), 0, math.MaxInt, visit)
}

// HKeys returns the fields. In a small hash, those with a TTL come first, soonest first, and
// then the rest in the order they were added. A large hash has no order.
func (c *commands) HKeys(key string) ([]string, error) { return listFields(c, key, onlyField) }

// HVals returns the values, in the order of [DB.HKeys].
func (c *commands) HVals(key string) ([]string, error) { return listFields(c, key, onlyValue) }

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
	return scanFields(c, key, cursor, match, count, 2, func(page []string, field, value string) []string { return append(page, field, value) })
}

// HScanNoValues is [DB.HScan] without the values.
func (c *commands) HScanNoValues(key string, cursor uint64, match string, count int64) (fields []string, next uint64, err error) {
	return scanFields(c, key, cursor, match, count, 1, func(page []string, field, _ string) []string { return append(page, field) })
}

// HScanSeq yields the fields of a whole [DB.HScan]. The loop body may use the store. An error ends the loop.
func (c *commands) HScanSeq(key, match string) iter.Seq2[FieldValue, error] {
	return paged(func(cursor uint64) ([]FieldValue, uint64, error) {
		return scanFields(c, key, cursor, match, pageSize, 1, func(page []FieldValue, field, value string) []FieldValue {
			return append(page, FieldValue{field, value})
		})
	})
}

func onlyField(field, _ string) string             { return field }
func onlyValue(_, value string) string             { return value }
func fieldAndValue(field, value string) FieldValue { return FieldValue{field, value} }

func listFields(c *commands, key string, part func(field, value string) string) (parts []string, err error) {
	err = hashes.view(c, key, func(h object.Hash) {
		parts = make([]string, 0, h.Len())
		c.eachField(&h, func(field, value string) { parts = append(parts, part(field, value)) })
	})
	return parts, err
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

// scanFields builds a page with add, which appends so many items for each field.
func scanFields[T any](c *commands, key string, cursor uint64, match string, count int64, items int, add func([]T, string, string) []T) (page []T, next uint64, err error) {
	const overshoot = 8 // a scan finishes the bucket that it is in
	n, err := scanCount(count)
	if err != nil {
		return nil, 0, err
	}
	err = hashes.view(c, key, func(h object.Hash) {
		next = h.ScanAt(c.nowFor(&h), cursor, n, func(field, value string) {
			if !matches(match, field) {
				return
			}
			if page == nil {
				page = make([]T, 0, items*min(h.Len(), min(n, pageSize)+overshoot))
			}
			page = add(page, field, value)
		})
	})
	return page, next, err
}
