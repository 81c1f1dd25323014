package bridge

// Overdraw lets the rest of a *store.Tx write whatever the store's limits, as a Redis script does with
// the allow-oom flag. Eviction repays what it can afterwards. Ask OverLimit first, or the store has no bound.
func Overdraw(tx View) { EngineOf(tx).(interface{ Overdraw(tx View) }).Overdraw(tx) }
