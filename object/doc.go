// Package object has Redis's types as values, each of which picks its own encoding.
// It can be used alone; package store keeps these values under keys.
//
// A value starts in a compact encoding: one block of bytes that is searched from
// end to end. When it passes a threshold of [Config], it converts to one that scales:
//
//	String   int, or embstr     -- edited, or over 44 bytes ------>  raw (sds)
//	List     listpack           <- half the limit ... over 8 KiB ->  quicklist
//	Hash     listpack           -- over 512 fields or 64 bytes --->  hashtable
//	           | a deadline
//	         listpackex         -- over 512 fields or 64 bytes --->  hashtable
//	Set      intset             -- over 512 integers ------------->  hashtable
//	           | a word
//	         listpack           -- over 128 members or 64 bytes -->  hashtable
//	ZSet     listpack           -- over 128 members or 64 bytes -->  skiplist
//
// The figures are those of [DefaultConfig]. As in Redis, only a list converts back.
// A [Stream], a [Bloom] and a [Cuckoo] have one encoding each, from packages stream and bloom.
//
// # Keeping values in a store of your own
//
// A compact collection is nothing but its bytes, which its Packed method lends. A store can keep only
// those, and open them for each call without allocating. These make a collection from stored data:
//
//	Hash.Wrap   bytes from Packed        neither checked nor copied
//	LoadHash    bytes from outside       checked in full, and adopted if they stay compact
//	BuildHash   items that come singly   checked and copied; of no more use after an error
//
// Lists, sets and sorted sets have the same three. The last two pick the encoding that Redis gives
// a value that it loads. So loaded bytes convert if they hold too many items, but not for a long one.
// All three keep the *[Config], and take nil for the defaults.
//
// # Ownership
//
// Strings are copied in, and one that a method returns never changes. Only the Walk methods
// lend theirs. Reads change nothing, so they may run together; callers synchronize writes.
package object
