package store

// Audiences counts the keys that are watched or waited on.
func Audiences(db *DB) (n int) {
	_ = db.transact(wholeStore, shared, func(c *commands) error {
		for sh := range c.engine.each(c.tx.shards) {
			n += sh.audiences.Len()
		}
		return nil
	})
	return n
}
