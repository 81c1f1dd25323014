package store

import "time"

// lend is [commands.lend] under the write lock.
func (k *cursor) lend() (string, error) {
	if k.entry == nil {
		return "", ErrNotFound
	}
	return k.c.lend(lookup{entry: k.entry, hash: k.hash})
}

// GetDel returns a key's string and deletes the key.
func (c *commands) GetDel(key string) (value string, err error) {
	k := c.cursor()
	err = k.writeWhole(key, func() (err error) {
		if value, err = k.lend(); err == nil {
			k.remove(Deleted)
		}
		return err
	})
	return value, err
}

// GetEx returns a key's string and gives the key a new TTL. As in [DB.Set], 0 means none.
func (c *commands) GetEx(key string, ttl time.Duration) (string, error) {
	deadline, err := c.deadlineAfter(ttl)
	if err != nil {
		return "", err
	}
	return c.getUntil(key, lifetime{deadline: deadline, fresh: true})
}

// GetExAt is [DB.GetEx] with a time to expire at. One in the past deletes the key.
func (c *commands) GetExAt(key string, at time.Time) (string, error) {
	deadline, err := deadlineAt(at)
	if err != nil {
		return "", err
	}
	return c.getUntil(key, lifetime{deadline: deadline})
}

func (c *commands) getUntil(key string, life lifetime) (value string, err error) {
	k := c.cursor()
	err = k.writeWhole(key, func() (err error) {
		if value, err = k.lend(); err == nil && life.deadline|k.deadline() != 0 {
			k.setLifetime(life)
		}
		return err
	})
	return value, err
}

// DelEx deletes a key if it passes a test, and returns how many keys it deleted.
func (c *commands) DelEx(key string, condition Condition) (n int64, err error) {
	k := c.cursor()
	err = k.writeWhole(key, func() error {
		passes, err := condition.passes(k.entry)
		if passes && k.remove(Deleted) {
			n = 1
		}
		return err
	})
	return n, err
}
