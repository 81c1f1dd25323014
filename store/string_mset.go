package store

import (
	"time"

	"github.com/marrow/marrow/internal/record"
)

// MSetEXArgs holds the options of MSETEX, which are those of [SetArgs] applied to all the keys at once.
type MSetEXArgs struct {
	NX bool // only if every key is missing
	XX bool // only if every key exists

	TTL      time.Duration
	ExpireAt time.Time
	KeepTTL  bool
}

// MSet stores several strings as one step. Its arguments are key, value, key, value...
func (c *commands) MSet(pairs ...string) error {
	_, err := c.mSet(&MSetEXArgs{}, pairs)
	return err
}

// MSetNX is [DB.MSet] if every key is missing. It reports whether it stored them.
func (c *commands) MSetNX(pairs ...string) (bool, error) {
	return c.mSet(&MSetEXArgs{NX: true}, pairs)
}

// MSetEX is [DB.MSet] with options. It reports whether it stored the strings.
func (c *commands) MSetEX(args MSetEXArgs, pairs ...string) (bool, error) {
	return c.mSet(&args, pairs)
}

func (c *commands) mSet(args *MSetEXArgs, pairs []string) (stored bool, err error) {
	if len(pairs) == 0 || len(pairs)%2 != 0 {
		return false, invalid("want pairs of key and value")
	}
	if args.NX && args.XX {
		return false, invalid("NX and XX exclude each other")
	}
	life, err := c.lifetime(args.TTL, args.ExpireAt, args.KeepTTL)
	if err != nil {
		return false, err
	}
	if _, err := growth(pairs...); err != nil {
		return false, err
	}
	keys := make([]string, 0, fewKeys)
	if len(pairs)/2 > fewKeys {
		keys = make([]string, 0, len(pairs)/2)
	}
	for i := 0; i < len(pairs); i += 2 {
		keys = append(keys, pairs[i])
	}
	hashes := c.engine.hashAll(new([fewKeys]uint64), keys)
	err = c.transactHashed(keys, hashes, exclusive, func(c *commands) error {
		k, grow := cursor{whole: true}, 0
		for i := 0; i < len(keys) && (args.NX || args.XX || c.engine.budget.bounded); i++ {
			c.prefetch(hashes, i)
			if k.seek(c, hashes[i], keys[i]); args.NX && k.entry != nil || args.XX && k.entry == nil {
				return nil
			}
			size := record.Size(record.String, len(keys[i]), len(pairs[2*i+1]), life.of(&k))
			if !c.engine.canHold(tally{bytes: int64(size), keys: 1}) {
				return errCannotFit
			}
			grow += size
		}
		if c.engine.budget.countBytes {
			grow -= int(c.measure(keys).bytes)
		}
		var err error
		over := life.over(c)
		if !over {
			err = c.expect(grow, keys...)
		}
		for i := 0; i < len(keys) && err == nil; i++ {
			c.prefetch(hashes, i)
			if k.seek(c, hashes[i], keys[i]); over {
				k.remove(Expired)
			} else if err = k.putString(record.String, keys[i], pairs[2*i+1], life.of(&k), Replaced); err == nil {
				if life.deadline != 0 { // unlike in SET, this event comes first
					k.notify(keys[i], GenericEvents, "expire")
				}
				k.notify(keys[i], StringEvents, "set")
			}
		}
		stored = err == nil
		return err
	})
	return stored, err
}
