// Package cache is a bounded, concurrent cache of Go values, with the patterns that
// keep a slow source safe behind one: each is one method or one field of [Options].
//
//	cache-aside        [Cache.Load], [Cache.LoadMany]
//	a hot key expires  one load a key; RefreshAhead; StaleWhileRefresh
//	keys do not exist  NotFoundTTL; [Guard]
//	the source is hit  Jitter; MaxLoads; Breaker; StaleOnError
//	the source changes [Cache.Delete], [Cache.Clear], [Cache.WriteThrough], [Cache.DeleteTwice]
//	a cold start       [Cache.Warm], [Cache.Save], [Cache.Restore]
//
// Keys and values are kept as they are given, and never serialized or deeply copied: what
// a value points to is shared with everyone who gets it.
//
// # Entries
//
// A key's hash picks one of up to 64 shards, each a [dict.Table] under a lock. An entry lies
// in the table itself, so storing one allocates nothing, unless its value is over 96 bytes:
//
//	+-------+-----------------------------------------+-----+
//	| value | deadline: 40 bits, flags: 2, usage: 22  | key |
//	+-------+-----------------------------------------+-----+
//
// MaxCost, Sliding or a large value add eight bytes. No other feature adds any.
//
// Eviction is the store's Adaptive policy, done by the call that needs the room. There is no
// write buffer and no admission filter, so a write takes effect before it returns.
//
// Time is the monotonic clock, to the millisecond. An expired value is never returned unless an
// option asks for it, and a timer frees it soon after. An idle cache runs no goroutine.
package cache
