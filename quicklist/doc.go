// Package quicklist keeps a long sequence of strings as a doubly linked list of listpacks.
//
// With a [Fill] of 3 and a compression depth of 1:
//
//	 head                                                        tail
//	+----------+     +---------------+     +--------------+     +----------+
//	| listpack | <-> | listpack, LZF | <-> | plain, LZF   | <-> | listpack |
//	| a b      |     | c d e         |     | a large item |     | f g h    |
//	+----------+     +---------------+     +--------------+     +----------+
//
// A listpack spends about two bytes on an item, and the fill bounds how many bytes a change can
// move. An insert into a full node splits it, and then merges the neighbours that fit together.
// An item too large for any listpack gets a plain node of its own. Nodes further than the depth
// from both ends are compressed, where that saves space.
//
// # Costs
//
// Pushing and popping are amortized O(1) at both ends, whose nodes keep spare room. Reaching an
// index walks the nodes from the nearer end, then the items of one node. Touching a compressed
// node decompresses all of it. A clone shares each node's bytes until either list changes that node.
//
// # Ownership
//
// Items are copied in, and the strings that come out never change. Only [List.Walk] and
// [List.WalkBack] lend views.
//
// Any number of goroutines may read a list at once, since each decompresses into a buffer
// of its own; a change needs exclusive access.
package quicklist
