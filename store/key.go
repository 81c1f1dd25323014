package store

import "github.com/marrow/marrow/internal/bridge"

// Del deletes keys as one step, and returns how many existed. It takes the
// same time for a value of any size, since the collector does the freeing.
func (c *commands) Del(keys ...string) (int64, error) {
	return c.countKeys(keys, exclusive, func(c *commands, key string) (existed bool, err error) {
		if c.tx != nil { // not write, which a full store can refuse a transaction
			hash := c.engine.hash(key)
			if err := c.tx.covers(hash); err != nil {
				return false, err
			}
			if err := c.tx.permit(); err != nil {
				return false, err
			}
			k := c.seekWhole(hash, key)
			return k.remove(Deleted), nil
		}
		err = c.writeWhole(key, func(k cursor) error {
			existed = k.remove(Deleted)
			return nil
		})
		return existed, err
	})
}

// Unlink is [DB.Del].
func (c *commands) Unlink(keys ...string) (int64, error) { return c.Del(keys...) }

// Exists counts the keys that exist. A key given twice counts twice.
func (c *commands) Exists(keys ...string) (int64, error) {
	return c.countKeys(keys, shared, func(c *commands, key string) (bool, error) { return found(c.peek(key)) })
}

// Touch is [DB.Exists] that also counts as a use of each key.
func (c *commands) Touch(keys ...string) (int64, error) {
	if caller := c.caller(); caller.NoTouch {
		c = new(*c)
		bridge.SetCaller(c, bridge.Caller{ID: caller.ID, Debt: caller.Debt})
	}
	return c.countKeys(keys, shared, func(c *commands, key string) (bool, error) { return found(c.read(key)) })
}

func found(l lookup, err error) (bool, error) {
	l.done()
	return err == nil, ignoreMissing(err)
}
