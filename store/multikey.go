package store

// A command with several keys locks them all, and then calls single-key code on the
// commands that it is handed, which take no further locks.

// reading calls fn with the keys held against writers.
func (c *commands) reading(keys []string, fn func(*commands) error) error {
	return c.transact(someKeys(keys), shared, fn)
}

// writing calls fn with the keys locked. It may call fn again if the store is full, so
// fn's first write must be the one that needs room, or must follow [commands.expect].
func (c *commands) writing(keys []string, fn func(*commands) error) error {
	return c.transact(someKeys(keys), exclusive, fn)
}

// someKeys keeps an empty list from meaning the whole store.
func someKeys(keys []string) []string {
	if keys == nil {
		return []string{}
	}
	return keys
}

// expect admits, inside writing, a command that will add about so many bytes and
// create those of the given keys that are missing. Nothing after it is refused for room.
func (c *commands) expect(bytes int, keys ...string) error {
	e := c.engine
	if !e.budget.bounded {
		return nil
	}
	missing := make(spared, 0, fewKeys)
	for _, key := range keys {
		if hash := e.hash(key); c.seekWhole(hash, key).entry == nil {
			missing = append(missing, hash)
		}
	}
	return c.admitTx(tally{bytes: int64(max(bytes, 0)), keys: int64(len(missing.sorted()))}, 0)
}

// readEach calls fn for each of the keys that exists, with all of them held against writers. It counts no access.
func (c *commands) readEach(keys []string, fn func(c *commands, i int, l lookup)) error {
	hashes := c.engine.hashAll(new([fewKeys]uint64), keys)
	return c.transactHashed(keys, hashes, shared, func(c *commands) error {
		for i, key := range keys {
			c.prefetch(hashes, i)
			if l, err := c.resolve(lookup{hash: hashes[i]}, key); err == nil {
				fn(c, i, l)
			}
		}
		return nil
	})
}
