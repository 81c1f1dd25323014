// Package hll counts distinct items in at most 12 KiB, with a standard error of 0.81%.
// It is Redis's HyperLogLog: the same items give the same counts and the same bytes, so
// [Sketch.Bytes] can be SET into a server and [FromBytes] reads what GET returns.
//
// An item's hash picks one of 16384 registers, which keeps the longest run of zero bits seen
// in the rest of the hash. The bytes start with a header:
//
//	+--------+-------------------+----------+----------------------------------------+
//	| "HYLL" | 0 dense, 1 sparse | 00 00 00 | last count, u64 LE; top bit set: stale |
//	+--------+-------------------+----------+----------------------------------------+
//
// Dense registers follow as six bits each, lowest bits first. Sparse ones follow as runs,
// with every field stored less one:
//
//	00nnnnnn           1 to 64 zero registers
//	01nnnnnn nnnnnnnn  up to 16384 zero registers
//	1vvvvvnn           1 to 4 registers of value 1 to 32
//
// A sketch starts sparse. It turns dense for good when its bytes would pass 3000, at about
// 1700 items, or when a register passes 32.
//
// In memory a sparse sketch keeps only the non-zero runs, four bytes each with their
// position, so Add finds a register without decoding those before it. Add is O(1) when dense,
// and moves a few kilobytes at most when sparse. A running sum over the registers makes Count O(1).
//
// [Packed] works on Redis's bytes where they lie, for a sketch that has to stay a string.
//
// The zero [Sketch] is empty and ready to use. Items are hashed and never kept; bytes are
// copied in and out. Any number of goroutines may read a sketch at once, but [Sketch.Count]
// is a write, as PFCOUNT is: it fills the cached count. [Count] is the read-only form.
package hll
