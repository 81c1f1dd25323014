package store

import "github.com/marrow/marrow/internal/bridge"

// Del deletes keys as one step, and returns how many existed. It takes the
// same time for a value of any size, since the collector does the freeing.
func (c *commands) Del(keys ...string) (n int64, err error) {
	if len(keys) == 1 && c.tx == nil { // a full store can refuse writeWhole to a transaction
		return c.DelEx(keys[0], Condition{})
	}
	hashes := c.engine.hashAll(new([fewKeys]uint64), keys)
	err = c.transactHashed(keys, hashes, exclusive, func(c *commands) error {
		k := cursor{whole: true}
		for i, key := range keys {
			c.prefetch(hashes, i)
			if k.seek(c, hashes[i], key); k.remove(Deleted) {
				n++
			}
		}
		return nil
	})
	return n, err
}

// Unlink is [DB.Del].
func (c *commands) Unlink(keys ...string) (int64, error) { return c.Del(keys...) }

// Exists counts the keys that exist. A key given twice counts twice.
func (c *commands) Exists(keys ...string) (int64, error) { return c.countKeys(keys, false) }

// Touch is [DB.Exists] that also counts as a use of each key.
func (c *commands) Touch(keys ...string) (int64, error) {
	if caller := c.caller(); caller.NoTouch {
		c = new(*c)
		bridge.SetCaller(c, bridge.Caller{ID: caller.ID, Debt: caller.Debt})
	}
	return c.countKeys(keys, true)
}

func (c *commands) countKeys(keys []string, touch bool) (n int64, err error) {
	count := func(c *commands, _ int, l lookup) {
		if n++; touch {
			c.touch(l, false)
		}
	}
	if len(keys) != 1 {
		err = c.readEach(keys, count)
		return n, err
	}
	l, err := c.peek(keys[0])
	if err == nil {
		count(c, 0, l)
		l.done()
	}
	return n, ignoreMissing(err)
}
