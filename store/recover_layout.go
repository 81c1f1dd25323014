package store

// ShardOf is for the bridge.
func (e *engine) ShardOf(key string) int { return e.shardOf(e.hash(key)) }

// Expect is for the bridge.
func (e *engine) Expect(db, keys int) { e.reserve(db, keys) }

// Tighten is for the bridge.
func (e *engine) Tighten() {
	e.alone(func() { e.eachSpace(func(sp *space) { sp.table.Squeeze() }) })
}
