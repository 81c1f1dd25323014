// Package intset keeps a sorted set of integers in one byte slice, in Redis's intset format.
//
// The set {-1, 5, 300}:
//
//	 width         count         -1      5       300
//	+-------------+-------------+-------+-------+-------+
//	| 02 00 00 00 | 03 00 00 00 | ff ff | 05 00 | 2c 01 |
//	+-------------+-------------+-------+-------+-------+
//
// Every member takes the same 2, 4 or 8 bytes, little-endian. Adding one that
// needs more upgrades them all, and nothing narrows them again.
//
// [Set.Contains] is O(log n) and [Set.Get] is O(1). [Set.Add] and [Set.Remove]
// move the members above theirs, in place while the capacity allows. A set grows
// to the allocator's next size class, and shrinks when half of it is unused.
// It holds at most [MaxLen] members.
//
// The zero [Set] is empty and ready to use. Any number of goroutines may read a
// set at once; a change needs exclusive access. [Set.Bytes] lends the encoding
// until the next change. [FromBytes] checks one and copies it, [Load] checks and
// adopts it, and [Wrap] only adopts it.
package intset
