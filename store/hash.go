package store

import (
	"math"
	"strconv"

	"github.com/marrow/marrow/internal/mem"
	"github.com/marrow/marrow/internal/num"
	"github.com/marrow/marrow/object"
)

var (
	errNoFields   = invalid("want at least one field")
	errFieldPairs = invalid("want pairs of field and value")
)

// HSet stores fields and values, given in turn, and returns how many fields are new.
func (c *commands) HSet(key string, fieldsAndValues ...string) (added int64, err error) {
	if n := len(fieldsAndValues); n == 0 || n%2 != 0 {
		return 0, errFieldPairs
	}
	grow, err := growth(fieldsAndValues...)
	if err != nil {
		return 0, err
	}
	exact := func(h object.Hash) (grow int) {
		d := newDistinct(len(fieldsAndValues) / 2)
		for i := len(fieldsAndValues) - 2; i >= 0; i -= 2 { // a field's last value is the one that stays
			pair := fieldsAndValues[i:]
			if !d.first(pair[0]) {
				continue
			}
			if old, ok := h.Get(pair[0]); ok {
				grow += max(len(pair[1])-len(old), 0)
			} else {
				grow += len(pair[0]) + len(pair[1]) + 2*itemOverhead
			}
		}
		return grow
	}
	err = hashes.grow(c, key, "hset", true, len(fieldsAndValues)/2, grow, exact, func(h *object.Hash) (bool, error) {
		added = int64(h.SetAll(fieldsAndValues...))
		return true, nil
	})
	return added, err
}

// HMSet is [DB.HSet] that reports only success.
func (c *commands) HMSet(key string, fieldsAndValues ...string) (bool, error) {
	_, err := c.HSet(key, fieldsAndValues...)
	return err == nil, err
}

// HSetNX stores a field unless it exists, and reports whether it did.
func (c *commands) HSetNX(key, field, value string) (added bool, err error) {
	grow, err := growth(field, value)
	if err != nil {
		return false, err
	}
	exact := func(h object.Hash) int { return growthIf(!h.Contains(field), grow) }
	err = hashes.grow(c, key, "hset", true, 1, grow, exact, func(h *object.Hash) (bool, error) {
		added = !h.Contains(field) && h.Set(field, value)
		return added, nil
	})
	return added, err
}

// HDel removes fields and returns how many existed. The key goes with its last field.
func (c *commands) HDel(key string, fields ...string) (removed int64, err error) {
	if len(fields) == 0 {
		return 0, errNoFields
	}
	err = hashes.update(c, key, "hdel", func(h *object.Hash) (bool, error) {
		removed = removeEach(fields, h.Delete)
		return removed > 0, nil
	})
	return removed, err
}

// HGetDel is [DB.HDel] that returns the values. A field named twice is missing the second time.
func (c *commands) HGetDel(key string, fields ...string) ([]Maybe[string], error) {
	if len(fields) == 0 {
		return nil, errNoFields
	}
	values := make([]Maybe[string], len(fields))
	err := hashes.update(c, key, "hdel", func(h *object.Hash) (changed bool, _ error) {
		h.LookupEach(fields, func(i int, value string, _ int64) {
			values[i], changed = Some(value), h.Delete(fields[i])
		})
		return changed, nil
	})
	if err != nil {
		return nil, err
	}
	return values, nil
}

// HIncrBy adds to the integer that a field spells, and returns the sum. A missing field counts as 0.
func (c *commands) HIncrBy(key, field string, amount int64) (sum int64, err error) {
	err = c.changeNumber(key, field, "hincrby", func(h *object.Hash, text string) error {
		n, ok := num.ParseInt(text)
		if !ok {
			return ErrNotInteger
		}
		if n, ok = num.AddInt(n, amount); !ok {
			return ErrOverflow
		}
		var buf [num.MaxIntLen]byte
		h.Set(field, mem.String(strconv.AppendInt(buf[:0], n, 10)))
		sum = n
		return nil
	})
	return sum, err
}

// HIncrByFloat is [DB.HIncrBy] for any number, with the arithmetic of [DB.IncrByFloat].
func (c *commands) HIncrByFloat(key, field string, amount float64) (sum float64, err error) {
	if math.IsNaN(amount) || math.IsInf(amount, 0) {
		return 0, ErrNotFinite
	}
	err = c.changeNumber(key, field, "hincrbyfloat", func(h *object.Hash, text string) (err error) {
		if text, sum, err = num.AddFloat(text, amount); err == nil {
			h.Set(field, text)
		}
		return err
	})
	return sum, err
}

// changeNumber hands fn a field's text, which is "0" if the field is missing.
func (c *commands) changeNumber(key, field, event string, fn func(h *object.Hash, text string) error) error {
	grow, err := growth(field)
	if err != nil {
		return err
	}
	grow += num.MaxIntLen
	exact := func(h object.Hash) int { return growthIf(!h.Contains(field), grow) } // a few more digits are repaid afterwards
	return hashes.grow(c, key, event, true, 1, grow, exact, func(h *object.Hash) (bool, error) {
		text, ok := h.Get(field)
		if !ok {
			text = "0"
		}
		err := fn(h, text)
		return err == nil, err
	})
}
