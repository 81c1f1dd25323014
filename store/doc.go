// Package store is a Redis keyspace inside your process: strings, lists, hashes, sets,
// sorted sets, streams, bitmaps, HyperLogLogs, places, and Bloom and cuckoo filters,
// with expiry, eviction, transactions, blocking and pub/sub, by function call.
//
// Methods have the names and argument order of go-redis, with a context only
// if they can block, and return plain values. Where Redis replies nil they return [ErrNotFound].
// Keys and values are binary-safe, and at most 512 MiB each. They are copied in,
// and a string that a call returns never changes.
//
// A [DB] is safe for any number of goroutines. Every command is atomic,
// including those with several keys; [DB.Atomic] makes one step of many,
// and [DB.Watch] does so optimistically.
//
// # Waiting
//
// [DB.BLPop], [DB.XRead] and their like serve waiting callers in order of arrival.
// [DB.Subscribe] hears what [DB.Publish] sends, and with [Options.KeyspaceEvents], of changes to keys.
//
// # Limits
//
// [Options.MaxMemory] and [Options.MaxKeys] bound the store as a whole. A write
// that would pass one first evicts keys by [Options.Policy], or returns [ErrOOM]
// and changes nothing. Reads and deletions always work, and so does setting a TTL.
// See [DB.Atomic] and [DB.XReadGroup] for what may overdraw a limit, and [DB.Reconfigure] to change one.
//
// # Expiry
//
// An expired key, or field of a hash, is never returned. Its memory is freed when a command meets it,
// or by a sweep about a tenth of a second after its deadline. Sweeps run from a
// timer, so an idle store has no goroutine. All of it works in testing/synctest.
//
// # Restarts
//
// A store from [Open] lives in memory only. Package persist opens one that keeps its data in a folder.
package store
