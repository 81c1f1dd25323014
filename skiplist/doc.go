// Package skiplist keeps members in order of score, and finds them by rank, score or name.
// Members with equal scores are ordered by their bytes. The list does not look members up
// or keep them unique: package zset adds a hash table for that.
//
// As in Redis, a node reaches each further level with probability 1/4, up to 32 levels, and
// every link records its span: how many entries it passes over. Unlike Redis's, a node holds
// a sorted block of up to 64 entries, which shares out the cost of the links and shortens
// every search. [Options].BlockSize 1 gives the textbook list. With blocks of three:
//
//	level 2  head ----------- 5 ------------> * ----- 4 ------> nil
//	level 1  head - 0 -> * - 3 -> * - 2 ----> * - 3 -> * - 1 -> nil
//	                  [a b c]   [d e]      [f g h]    [i]
//
// A full block splits in two. Two neighbours become one, or three become two, once that
// leaves the blocks no more than seven eighths full. [List.Fill] leaves room for two entries in a
// block of 64, and raises every fourth node instead of drawing lots.
//
// An [Entry] is one allocation without pointers, so the collector never scans it:
//
//	+---------+---------+--------+--------+
//	| score 8 | node  4 | length | member |   length: 1 byte, or ff and 4 bytes
//	+---------+---------+--------+--------+
//
// Because an entry names its node, [List.Rank] and [List.Delete] compare no members:
// they start at the node and follow links back to the head, however many scores are tied.
//
// Insert, Delete, SetScore, Rank, At and Count take O(log n) expected time, and reading or
// deleting a [Range] of m entries O(log n + m). An entry costs its allocation and about 14 bytes.
//
// Any number of goroutines may read a list that none is changing. Members are copied in,
// and the strings that the list hands out never change.
package skiplist
