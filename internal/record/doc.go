// Package record lays out a key and its value in memory.
//
// An [Entry] is the 16 bytes that sit in the keyspace's table: one word and one
// pointer. Eviction ranks a key from the word alone, without following the pointer.
//
//	 63                    18   17     16     15    14   13       8 7          0
//	+------------------------+------+------+-----+------+----------+------------+
//	| evict.Usage            | HTTL | lent | TTL | long | key size | value size |
//	+------------------------+------+------+-----+------+----------+------------+
//
// The pointer leads to one allocation with no pointers in it, which the collector
// never scans. A short string with no TTL has no header at all:
//
//	+------------------+-----------------------------+-----+-------+-------+
//	| deadline, if TTL | kind and two sizes, if long | key | value | slack |
//	+------------------+-----------------------------+-----+-------+-------+
//
// Larger strings and compactly encoded collections are long; their word holds a
// rough size in place of the two exact ones. Values made of pointers, such as a
// skiplist, are boxed: the pointer leads to an ordinary Go struct.
//
// A string value is lent to readers without copying. From then on it is never
// written to; until then it is overwritten in place. A compact collection is
// edited in place, and a record that it outgrows goes at once to another key:
// see [Entry.Repack]. So copy whatever must outlast a write, the key included.
package record
