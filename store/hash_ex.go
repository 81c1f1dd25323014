package store

import (
	"time"

	"github.com/marrow/marrow/object"
)

// HGetEXOptions holds the options of [DB.HGetEXWithArgs]. At most one may be set; with none, TTLs stay as they are.
type HGetEXOptions struct {
	TTL      time.Duration
	ExpireAt time.Time // one in the past deletes the fields
	Persist  bool      // remove the TTLs
}

// HSetEXOptions holds the options of [DB.HSetEXWithArgs].
type HSetEXOptions struct {
	FNX bool // only if none of the fields exists
	FXX bool // only if they all do

	// At most one of these. With none, the fields lose any TTL.
	TTL      time.Duration
	ExpireAt time.Time // one in the past deletes the fields
	KeepTTL  bool
}

// fateOf reads options that exclude each other. The third sets no deadline.
func (c *commands) fateOf(ttl time.Duration, at time.Time, other bool) (fate, error) {
	switch {
	case !atMostOne(ttl != 0, !at.IsZero(), other):
		return fate{}, invalid("TTL, ExpireAt and KeepTTL or Persist exclude each other")
	case ttl != 0:
		return c.fateIn(ttl)
	case !at.IsZero():
		return c.fateAt(at)
	}
	return fate{}, nil
}

// HGetEX is [DB.HMGet]; see [DB.HGetEXWithArgs].
func (c *commands) HGetEX(key string, fields ...string) ([]Maybe[string], error) {
	return c.HMGet(key, fields...)
}

// HGetEXWithArgs returns the values of fields, and sets or removes their TTLs.
func (c *commands) HGetEXWithArgs(key string, options HGetEXOptions, fields ...string) ([]Maybe[string], error) {
	f, err := c.fateOf(options.TTL, options.ExpireAt, options.Persist)
	if err != nil {
		return nil, err
	}
	if f.deadline == 0 && !options.Persist {
		return c.HMGet(key, fields...)
	}
	values := make([]Maybe[string], len(fields))
	k := c.cursor()
	err = k.updateFields(key, fields, f.event(), func(h *object.Hash) (changed bool, _ error) {
		k.prepare(h)
		h.LookupEach(fields, func(i int, value string, _ int64) {
			values[i] = Some(value)
			changed = k.befall(h, fields[i], f, HExpireArgs{}) >= FieldUpdated || changed
		})
		if changed {
			f.log(k, key, fields, nil)
		}
		return changed, nil
	})
	if err != nil {
		return nil, err
	}
	return values, nil
}

// HSetEX is [DB.HMSet]; see [DB.HSetEXWithArgs].
func (c *commands) HSetEX(key string, fieldsAndValues ...string) (bool, error) {
	return c.HMSet(key, fieldsAndValues...)
}

// HSetEXWithArgs stores fields and values, given in turn, with a TTL. It stores all or none, and reports which.
func (c *commands) HSetEXWithArgs(key string, options HSetEXOptions, fieldsAndValues ...string) (stored bool, err error) {
	const deadlineSize = 10 // in a listpack
	pairs := fieldsAndValues
	f, err := c.fateOf(options.TTL, options.ExpireAt, options.KeepTTL)
	if err != nil {
		return false, err
	}
	if options.FNX && options.FXX {
		return false, invalid("FNX and FXX exclude each other")
	}
	grow, err := pairGrowth(pairs)
	if err != nil {
		return false, err
	}
	timed := f.deadline != 0
	if timed {
		grow += len(pairs) / 2 * deadlineSize
	}
	k := c.cursor()
	err = k.write(key, func() error {
		if !options.met(k, pairs) {
			k.expireNamed(key, pairs, 2)
			k.touch()
			return nil
		}
		exact := func(h object.Hash) int { return exactGrowth(&h, pairs) }
		err := hashes.edit(k, setting(key, pairs, grow), exact, func(h *object.Hash) (bool, error) {
			if k.beforeSet(key, h, pairs); timed {
				k.prepare(h)
			}
			if timed || options.KeepTTL {
				h.SetAllKeepingDeadlines(pairs...)
			} else {
				h.SetAll(pairs...)
			}
			f.logSet(k, key, options.KeepTTL, pairs)
			return true, nil
		})
		if stored = err == nil; !stored || !timed {
			return err
		}
		return k.timeFields(key, pairs, f)
	})
	return stored, err
}

// logSet logs that fields have been set, and given this fate.
func (f fate) logSet(k *cursor, key string, keepTTL bool, pairs []string) {
	switch n := int64(len(pairs) / 2); {
	case f.past:
		for i, effect := 0, k.log("HDEL", key); i < len(pairs); i += 2 {
			effect.text(pairs[i])
		}
	case f.deadline != 0:
		k.log("HSETEX", key).text("PXAT").integer(f.deadline).text("FIELDS").integer(n).text(pairs...)
	case keepTTL:
		k.log("HSETEX", key).text("KEEPTTL", "FIELDS").integer(n).text(pairs...)
	default:
		k.log("HSET", key).text(pairs...)
	}
}

// met reports whether the condition holds. It leaves a key of the wrong type for the write to refuse.
func (o HSetEXOptions) met(k *cursor, pairs []string) bool {
	if !o.FNX && !o.FXX || k.entry == nil {
		return !o.FXX
	}
	h, err := hashes.open(k.c.engine, k.entry)
	for i := 0; i < len(pairs) && err == nil; i += 2 {
		if deadline, ok := h.Deadline(pairs[i]); (ok && !overdue(deadline, k.c.nowFor(&h))) != o.FXX {
			return false
		}
	}
	return true
}

// timeFields gives a fate to fields that have just been set.
func (k *cursor) timeFields(key string, pairs []string, f fate) error {
	k.again(key)
	return hashes.edit(k, &edit{key: key, event: f.event()}, nil, func(h *object.Hash) (bool, error) {
		for i := 0; i < len(pairs); i += 2 {
			if k.befall(h, pairs[i], f, HExpireArgs{}) == FieldMissing {
				k.noteField(pairs[i]) // Redis names a repeated field each time
			}
		}
		return true, nil
	})
}
