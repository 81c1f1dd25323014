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
// Strings are copied in, and one that a method returns never changes. Reads change
// nothing, so they may run together; callers synchronize writes.
package object
