// Package persist keeps a store in a folder, in Redis's own file formats.
//
// [Open] loads the folder and returns a [DB], which has every command of [store.DB]. By default
// each write is in an append-only log, and synced, before it returns: it survives a power cut.
// Concurrent writers share their fsyncs, and [store.DB.Batch] makes one writer pay for only one.
//
//	DIR/
//	  marrow.lock                    one owner at a time
//	  dump.rdb                       written by Save and by save rules
//	  appendonlydir/
//	    appendonly.aof.manifest      lists the two below
//	    appendonly.aof.2.base.rdb    the data as of the last rewrite
//	    appendonly.aof.2.incr.aof    every write since, each with a checksum
//
// Redis can start from such a folder, and Open takes one that Redis or Valkey has left,
// or one with only a dump.rdb.
//
// Snapshots and rewrites show one instant, and are written while the store goes on taking writes.
// A transaction or script is recovered whole or not at all. Deadlines are stored as absolute times.
//
// A DB is safe for concurrent use. docs/persistence.md gives the formats, and what each mode can lose.
package persist
