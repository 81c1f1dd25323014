// Package stream is Redis's stream: a log of entries in order of [ID], with consumer groups
// that share the entries out and remember which have yet to be acknowledged.
//
// # Nodes
//
// Entries lie in listpacks of up to 100 entries or 4 KiB, whose bytes are Redis's. A radix
// tree finds a node by its base: the ID of its first entry, as 16 big-endian bytes.
//
//	tree    base 5-0 ---------------> node     base 9-3 --> node ...
//
//	node    live | deleted | 2 | "temp" | "unit" | 0 | entry | entry | ...
//	                         the first entry's fields
//
//	entry   flags | ms | seq | "21" | "C" | 5               with the node's fields
//	        flags | ms | seq | 1 | "error" | "off" | 6      with its own
//	                from the base                    the elements to step back over
//
// Deleting an entry only sets a flag. The memory comes back with the last live entry of its node.
//
// # Groups
//
// A [Group] hands each new entry to one [Consumer], and keeps it pending until it is
// acknowledged. A pending entry can be claimed by another consumer, or given up:
//
//	          Read              Ack
//	new ------------> pending -------> done
//	                  ^  |  ^ \
//	                  '--'  |  \ Nack
//	                 Claim  '-- unowned
//
// Pending entries are kept in sorted blocks under a radix tree, and queued by the time of their last delivery.
//
// # Costs
//
// Adding is O(1). Finding an ID takes a search of the tree, whose keys have a fixed length, and a
// scan of part of one node. Reading, trimming and acknowledging are O(1) for each entry.
// Deleting with [DelRef] or [Acked] asks every group, and trimming with Acked walks past the entries that are pending.
//
// # Time and ownership
//
// A stream has no clock: a method that needs the time takes it as now, in Unix milliseconds.
// Strings are copied in, and those handed out never change. Entries that one call returns
// share memory, a node's worth at a time. Any number of goroutines may read a stream at once;
// a change, which includes reading as a consumer, needs exclusive access.
package stream
