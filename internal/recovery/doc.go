// Package recovery decides which files of a folder hold its data, and loads them into a store.
// It changes no file.
//
// A folder has up to three sources, in this order of precedence:
//
//	appendonlydir/*.manifest   the log: a base and increments
//	appendonly.aof             Redis 6's log, in a single file
//	dump.rdb                   a snapshot
//
// What marrow writes carries a [Note], which lists the fingerprints of the other sources that it
// has taken account of. Those are passed over. Any other source that would lose to an earlier one
// is loaded instead if that one is empty, and is otherwise compared with it.
package recovery
