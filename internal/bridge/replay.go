package bridge

// Layout is what a replay on several cores needs to know of a store that is being recovered.
type Layout interface {
	// ShardOf tells which keys share a lock. It takes none.
	ShardOf(key string) int
	// Expect makes room in a database for so many more keys.
	Expect(db, keys int)
	// Tighten gives back the room for keys that never came.
	Tighten()
}

// LayoutOf returns the layout of a view's store.
func LayoutOf(v View) Layout { return EngineOf(v).(Layout) }
