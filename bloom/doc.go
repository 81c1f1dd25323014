// Package bloom answers "have I seen this key?" in a few bits a key. A filter never denies a
// key that it holds, and wrongly claims others at a rate that the caller chooses.
//
//	type              removes  grows  union  bits a key at 1%
//	[Filter]          no       no     yes    10.4
//	[Scalable]        no       yes    no     14 and up
//	[Counting]        yes      no     yes    41.5
//	[Cuckoo]          yes      no     yes    10.8
//	[ScalableCuckoo]  yes      yes    no     8 a slot; its shape sets its rate
//
// A [Filter] is an array of blocks of up to eight words. A key's hash picks a block and
// one bit in each of its words, so a lookup reads one cache line:
//
//	 block 0     block 1 (64 bytes)                               block 2
//	+-----------+----------+----------+----------+-----+----------+-----------+
//	|    ...    | ..x..... | ......x. | x....... | ... | ....x... |    ...    |
//	+-----------+----------+----------+----------+-----+----------+-----------+
//	              word 0     word 1     word 2           word 7
//
// Rates below 1 in 2048 use a second block, and so on. Some blocks draw more keys than others,
// which the textbook size formula ignores. Filters here are sized from the spread of block
// loads, with a margin for chance, so the asked rate holds at capacity for small filters too.
//
// Add, Contains and Remove are O(1) and do not allocate, except when a filter grows.
// Keys are hashed with xxh3 and never kept. Rates run from [MinRate] to just below 1, and
// one table takes at most 16 GiB (1 GiB on 32-bit machines).
//
// # Marshalling
//
// MarshalBinary returns new bytes that read back on any machine, and UnmarshalBinary checks
// and copies them. All numbers are little-endian:
//
//	+--------+---------+------+----------+------+-------------+
//	| "MRWF" | version | kind | seed u64 | body | CRC-32C u32 |
//	+--------+---------+------+----------+------+-------------+
//
//	kind 1, Filter    blocks, width, rounds (u64 each), words
//	kind 2, Scalable  rate (f64), first capacity, length, stages (u64 each), a Filter body a stage,
//	                  and the expansion (u64) unless it is 2
//	kind 3, Counting  as Filter, with four words of counters for each word of bits
//	kind 4, Cuckoo    buckets, fingerprint bits (u64 each), words
//	kind 5, ScalableCuckoo  first buckets, bucket size, kicks, expansion, length, removals,
//	                  stages (u64 each), a byte a slot
//
// A filter that grows can also be moved a piece at a time. Its outline, of kind 6 or 7, is kind 2 or 5
// without the tables; those follow through ReadAt and WriteAt.
//
// # Concurrency
//
// Any number of goroutines may read a filter at once. Add, Remove, Union, Clear and
// UnmarshalBinary need it to themselves.
package bloom
