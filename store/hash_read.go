package store

import (
	"iter"
	"maps"

	"github.com/marrow/marrow/object"
)

// FieldValue is one field of a hash.
type FieldValue struct{ Field, Value string }

// HGet returns the value of a field, or [ErrNotFound] if the field or the key is missing.
func (c *commands) HGet(key, field string) (value string, err error) {
	var ok bool
	err = hashes.view(c, key, func(h object.Hash) { value, ok = h.Get(field) })
	return value, orNotFound(ok, err)
}

// HMGet returns the values of several fields.
func (c *commands) HMGet(key string, fields ...string) (values []Maybe[string], err error) {
	if len(fields) == 0 {
		return nil, errNoFields
	}
	err = hashes.view(c, key, func(h object.Hash) {
		values = make([]Maybe[string], len(fields))
		h.LookupEach(fields, func(i int, value string, _ int64) { values[i] = Some(value) })
	})
	return values, err
}

// HExists reports whether a field exists.
func (c *commands) HExists(key, field string) (ok bool, err error) {
	err = hashes.view(c, key, func(h object.Hash) { ok = h.Contains(field) })
	return ok, err
}

// HLen returns the number of fields.
func (c *commands) HLen(key string) (n int64, err error) {
	err = hashes.view(c, key, func(h object.Hash) { n = int64(h.Len()) })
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
		maps.Insert(all, h.All())
	})
	return all, err
}

// HKeys returns the fields: in the order they were added while the hash is a listpack, and in no order after.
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
	next, err = c.scanFields(key, cursor, match, count, func(field, value string) {
		fieldsAndValues = append(fieldsAndValues, field, value)
	})
	return fieldsAndValues, next, err
}

// HScanNoValues is [DB.HScan] without the values.
func (c *commands) HScanNoValues(key string, cursor uint64, match string, count int64) (fields []string, next uint64, err error) {
	next, err = c.scanFields(key, cursor, match, count, func(field, _ string) { fields = append(fields, field) })
	return fields, next, err
}

// HScanSeq yields the fields of a whole [DB.HScan]. The loop body may use the store. An error ends the loop.
func (c *commands) HScanSeq(key, match string) iter.Seq2[FieldValue, error] {
	return paged(func(cursor uint64) (page []FieldValue, next uint64, err error) {
		next, err = c.scanFields(key, cursor, match, pageSize, func(field, value string) {
			page = append(page, FieldValue{field, value})
		})
		return page, next, err
	})
}

func onlyField(field, _ string) string             { return field }
func onlyValue(_, value string) string             { return value }
func fieldAndValue(field, value string) FieldValue { return FieldValue{field, value} }

func listFields(c *commands, key string, part func(field, value string) string) (parts []string, err error) {
	err = hashes.view(c, key, func(h object.Hash) {
		parts = make([]string, 0, h.Len())
		for field, value := range h.All() {
			parts = append(parts, part(field, value))
		}
	})
	return parts, err
}

func sampleFields[T any](c *commands, key string, count int64, part func(field, value string) T) (picks []T, err error) {
	if count < -MaxRepeats {
		return nil, errTooManyRepeats
	}
	err = hashes.view(c, key, func(h object.Hash) {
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

func (c *commands) scanFields(key string, cursor uint64, match string, count int64, visit func(field, value string)) (next uint64, err error) {
	n, err := scanCount(count)
	if err != nil {
		return 0, err
	}
	err = hashes.view(c, key, func(h object.Hash) {
		next = h.Scan(cursor, n, func(field, value string) {
			if matches(match, field) {
				visit(field, value)
			}
		})
	})
	return next, err
}
