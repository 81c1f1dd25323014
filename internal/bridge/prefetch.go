package bridge

// MaxPrefetch is the most keys that [Prefetch] takes at once.
const MaxPrefetch = 16

type prefetcher interface {
	Prefetch(db int, keys []string) bool
}

// Prefetch brings keys that are about to be used into the CPU's cache, all at once. It never
// waits, and has no effect on the store. It reports false if the database is too small to gain.
func Prefetch(v View, db int, keys []string) bool { return EngineOf(v).(prefetcher).Prefetch(db, keys) }
