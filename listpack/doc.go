// Package listpack keeps a sequence of strings in one byte slice, in Redis's listpack format.
//
// The list "hi", "7", "-300":
//
//	 total bytes   count   "hi"          7       -300       end
//	+-------------+-------+-------------+-------+----------+----+
//	| 10 00 00 00 | 03 00 | 82 68 69 03 | 07 01 | de d4 02 | ff |
//	+-------------+-------+-------------+-------+----------+----+
//
// An entry is a tag, data, and a backlen: the size of tag and data, written so that it can
// be read from the right. No entry describes its neighbour, so a change never spreads.
// Text that is an int64 in its usual form is stored as a number.
//
//	0xxxxxxx            0 to 127            f0 + 4 bytes   length of a longer string
//	10xxxxxx            string, 0-63 bytes  f1 to f4       int16, int24, int32, int64
//	110xxxxx + 1 byte   13-bit integer      ff             end of the list
//	1110xxxx + 1 byte   string, up to 4095 bytes
//
// # Costs
//
// A step in either direction is O(1). Seeking and searching are O(n); with AVX2, a search
// for a short value that is absent reads 32 bytes at a time. A change moves the
// bytes after it, in place while the capacity allows. A list grows to the allocator's next
// size class, or from 128 KiB by a quarter, so appending is amortized O(1). It shrinks when
// half of it is unused. It holds at most [MaxSize] bytes: a change that would pass that
// reports false and does nothing.
//
// A [Deque] holds the same bytes with room on both sides, so that its front changes in O(1) too.
//
// # Ownership
//
// Values are copied in, and may be views of the list itself. An [Entry] and the result of
// [List.Bytes] are views, valid until the next change. A [Pos] survives changes to later entries.
// [FromBytes] checks an encoding and copies it, [Load] checks and adopts it, and [Wrap] only adopts it.
//
// The zero [List] is empty and ready to use. Any number of goroutines may read a list at
// once; a change needs exclusive access.
package listpack
