// Package dict is a hash table that resizes a little at a time, can be scanned
// by cursor while it changes, and samples its entries fairly.
//
// [Dict] maps keys to values. [Table] lies under it, and under marrow's
// keyspace, hashes, sets and sorted sets: its entries carry their own key, and
// its caller brings the hash. A store of your own can walk it by regions ([Table.Range]),
// sample it to evict ([Table.Bucket]), and load it ahead of use ([Table.Prefetch]).
//
// # Buckets
//
// A bucket is eight one-byte tags, compared in one word, and eight entries,
// filled from the front:
//
//	 tags                      entries
//	+-------------------------+----+----+----+----+----+----+----+----+
//	| 2b 07 51 00 00 00 00 00 | e0 | e1 | e2 |    |    |    |    |    |
//	+-------------------------+----+----+----+----+----+----+----+----+
//	        |
//	        01 010001: one bucket past its home, and six bits of its hash
//
// The top 32 bits of a hash are its position. Scaled to the number of buckets,
// the position gives the home bucket. An entry whose home is full goes in the
// next bucket with room, and a deletion pulls such an entry back, so there are
// no tombstones and a search ends at the first bucket that is not full.
//
// # Resizing
//
// A table grows at 7/8 full and shrinks under 5/16, each time to about 7/10.
// Any number of buckets will do, so growth is by a quarter where Redis
// doubles. As in Redis there are two arrays for a while, and each write moves a
// few buckets across. Buckets are in position order in both, so one frontier
// says which array holds a key:
//
//	position  0              frontier                    2^32
//	old       |   (freed)       |#####|#####|#####|#####|
//	new       |###|###|###|###|#     (not yet allocated)
//
// The arrays are paged, so that no call allocates a whole large array and a
// resize needs little more memory than its result. A page that the old array has
// finished with passes to the new one.
//
// # Scanning
//
// A cursor holds a position, which means the same at every size, so a full scan
// visits exactly once every entry that was present throughout. As in Redis it
// counts in reversed bits, which spreads any part of a scan evenly over the table.
//
// Lookups, insertions and deletions are O(1) on average. Reads change nothing,
// so they may run together; callers synchronize writes.
package dict
