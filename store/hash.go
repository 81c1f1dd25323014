package store

import (
	"math"

	"github.com/marrow/marrow/internal/num"
	"github.com/marrow/marrow/object"
)

var (
	errNoFields   = invalid("want at least one field")
	errFieldPairs = invalid("want pairs of field and value")
)

// HSet stores fields and values, given in turn, and returns how many fields are new. The fields lose any TTL.
func (c *commands) HSet(key string, fieldsAndValues ...string) (added int64, err error) {
	grow, err := pairGrowth(fieldsAndValues)
	if err != nil {
		return 0, err
	}
	k, pairs := c.cursor(), fieldsAndValues
	exact := func(h object.Hash) int { return exactGrowth(&h, pairs) }
	err = hashes.write(k, setting(key, pairs, grow), exact, func(h *object.Hash) (bool, error) {
		k.beforeSet(key, h, pairs)
		added = int64(h.SetAll(pairs...))
		k.log("HSET", key).text(pairs...)
		return true, nil
	})
	return added, err
}

func pairGrowth(pairs []string) (int, error) {
	if len(pairs) == 0 || len(pairs)%2 != 0 {
		return 0, errFieldPairs
	}
	return growth(pairs...)
}

func setting(key string, pairs []string, grow int) *edit {
	return &edit{key: key, event: "hset", create: true, items: len(pairs) / 2, grow: grow}
}

// beforeSet comes first in an edit that stores pairs of field and value.
func (k *cursor) beforeSet(key string, h *object.Hash, pairs []string) {
	if k.entry != nil && k.entry.HasFieldDeadlines() {
		k.expireBeforeSet(key, h, pairs)
	}
	for i := 0; i < len(pairs) && k.c.engine.wants(subkeyChannels); i += 2 {
		k.noteField(pairs[i])
	}
}

func exactGrowth(h *object.Hash, pairs []string) (grow int) {
	d := newDistinct(len(pairs) / 2)
	for i := len(pairs) - 2; i >= 0; i -= 2 { // a field's last value is the one that stays
		field, value := pairs[i], pairs[i+1]
		if !d.first(field) {
			continue
		}
		if old, ok := h.Get(field); ok {
			grow += max(len(value)-len(old), 0)
		} else {
			grow += len(field) + len(value) + 2*itemOverhead
		}
	}
	return grow
}

// HMSet is [DB.HSet] that reports only success.
func (c *commands) HMSet(key string, fieldsAndValues ...string) (bool, error) {
	_, err := c.HSet(key, fieldsAndValues...)
	return err == nil, err
}

// HSetNX stores a field unless it exists, and reports whether it did.
func (c *commands) HSetNX(key, field, value string) (added bool, err error) {
	grow, err := growth(value)
	if err != nil {
		return false, err
	}
	err = c.writeField(key, field, "hset", grow, func(h *object.Hash) (bool, error) {
		if added = h.Add(field, value); added {
			c.log("HSET", key).text(field, value)
		}
		return added, nil
	})
	return added, err
}

// writeField lets fn change one field, which if it is new will have a value of about so many bytes.
func (c *commands) writeField(key, field, event string, valueSize int, fn change[object.Hash]) error {
	grow, err := growth(field)
	if err != nil {
		return err
	}
	grow += valueSize
	exact := func(h object.Hash) int { return growthIf(!h.Contains(field), grow) } // a few more digits are repaid afterwards
	k := c.cursor()
	ed := edit{key: key, event: event, create: true, items: 1, grow: grow, fields: []string{field}}
	return hashes.write(k, &ed, exact, func(h *object.Hash) (bool, error) {
		k.noteField(field)
		return fn(h)
	})
}

// HDel removes fields and returns how many existed. The key goes with its last field.
func (c *commands) HDel(key string, fields ...string) (removed int64, err error) {
	k := c.cursor()
	err = k.updateFields(key, fields, "hdel", func(h *object.Hash) (bool, error) {
		if removed = removeEach(fields, func(field string) bool { return h.Delete(field) && k.noteField(field) }); removed > 0 {
			k.log("HDEL", key).text(fields...)
		}
		return removed > 0, nil
	})
	return removed, err
}

// HGetDel is [DB.HDel] that returns the values. A field named twice is missing the second time.
func (c *commands) HGetDel(key string, fields ...string) ([]Maybe[string], error) {
	values := make([]Maybe[string], len(fields))
	k := c.cursor()
	err := k.updateFields(key, fields, "hdel", func(h *object.Hash) (changed bool, _ error) {
		for i, field := range fields {
			if value, ok := h.Take(field); ok {
				values[i], changed = Some(value), k.noteField(field)
			}
		}
		if changed {
			k.log("HDEL", key).text(fields...)
		}
		return changed, nil
	})
	if err != nil {
		return nil, err
	}
	return values, nil
}

// HIncrBy adds to the integer that a field spells, and returns the sum. A missing field counts as 0. The field keeps its TTL.
func (c *commands) HIncrBy(key, field string, amount int64) (sum int64, err error) {
	err = c.writeField(key, field, "hincrby", num.MaxIntLen, func(h *object.Hash) (bool, error) {
		n, fits := int64(0), true
		switch isInt := h.UpdateInt(field, func(old int64) (int64, bool) { n, fits = num.AddInt(old, amount); return n, fits }); {
		case !isInt:
			return false, ErrNotInteger
		case !fits:
			return false, ErrOverflow
		}
		c.logField(h, key, field).integer(n)
		sum = n
		return true, nil
	})
	return sum, err
}

// HIncrByFloat is [DB.HIncrBy] for any number, with the arithmetic of [DB.IncrByFloat].
func (c *commands) HIncrByFloat(key, field string, amount float64) (float64, error) {
	if math.IsNaN(amount) {
		return 0, ErrNotFinite
	}
	sum, err := c.addToField(key, field, num.FloatOf(amount))
	if err != nil {
		return 0, err
	}
	return num.Float64(sum), nil
}

// HIncrByDecimal is [DB.HIncrByFloat] with the amount and the sum as text, which keeps
// the 64 bits of precision that Redis computes with.
func (c *commands) HIncrByDecimal(key, field, amount string) (string, error) {
	delta, ok := num.ParseFloat(amount)
	if !ok {
		return "", ErrNotFloat
	}
	return c.addToField(key, field, delta)
}

func (c *commands) addToField(key, field string, delta num.Float) (sum string, err error) {
	if delta.IsInf() {
		return "", ErrNotFinite
	}
	err = c.writeField(key, field, "hincrbyfloat", num.MaxIntLen, func(h *object.Hash) (bool, error) {
		var buf [num.FloatLen]byte
		text, err := num.AppendSum(buf[:0], numberIn(h, field), delta)
		if err == nil {
			sum = string(text)
			h.SetKeepingDeadline(field, sum)
			c.logField(h, key, field).text(sum)
		}
		return err == nil, err
	})
	return sum, err
}

// logField starts the effect of storing a field that keeps its TTL. Its value is to follow.
func (c *commands) logField(h *object.Hash, key, field string) *unit {
	if c.engine.journal != nil && h.Soonest() != 0 {
		return c.log("HSETEX", key).text("KEEPTTL", "FIELDS", "1", field)
	}
	return c.log("HSET", key).text(field)
}

// numberIn returns a field's text, which is "0" if the field is missing.
func numberIn(h *object.Hash, field string) string {
	if text, ok := h.Get(field); ok {
		return text
	}
	return "0"
}
