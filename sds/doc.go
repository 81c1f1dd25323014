// Package sds is Redis's simple dynamic string: a growable, binary-safe byte
// string whose length and capacity sit in a header just before its bytes.
//
// "hi" with room for 12 bytes:
//
//	 len  cap  kind  bytes     end  spare
//	+----+----+----+---------+----+-----------+
//	| 02 | 0c | 01 | 68 69   | 00 | ...       |
//	+----+----+----+---------+----+-----------+
//
// The header is the smallest that fits, and its last byte names its [Kind]:
//
//	Kind     Header                               Bytes  Capacity
//	Header5  length and kind share the one byte   1      31, none of it spare
//	Header8  uint8 length and capacity, kind      3      252
//	Header16 uint16 length and capacity, kind     5      65530
//	Header32 uint32 length and capacity, kind     9      4 GiB - 10
//	Header64 uint64 length and capacity, kind     17     any
//
// Numbers are little-endian. The closing zero is what lets C read the string;
// the length alone says where it ends, so the bytes may hold zeros too.
//
// [String.Len] is O(1). A string that runs out of room takes twice the length
// it needs, or 1 MiB more once it needs 1 MiB, and keeps whatever the allocator
// rounds that up to. Past 8 MiB it takes an eighth more, unlike Redis, as Go must copy
// a block to grow it. Cutting a string frees nothing, so that it can grow back
// for free; [String.Shrink] returns the spare room.
//
// The zero [String] is empty and ready to use. Any number of goroutines may read
// one that nobody is changing. Arguments are copied. [String.Bytes] lends its
// result until the next change.
package sds
