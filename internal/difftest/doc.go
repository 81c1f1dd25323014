// Package difftest sends the same random commands to Redis and to another server, and reports where they differ.
//
// A run is a series of episodes. Each starts from an empty server, in RESP2 or RESP3 and with default or
// tiny thresholds. It compares each call's reply and keyspace events, the encoding of each key that a call
// changes, and at the end all contents and deadlines. A failing episode is shrunk to a few calls.
//
// # Grammars
//
// The calls come from a grammar, with one rule a line:
//
//	# A comment.
//	bound = -inf +inf 3*{score} "("{score}             a pool of values, one of which is drawn
//	setup ZADD {zset} ({score} {member})<3,12>         runs at the start of most episodes
//	skip ^ZADD .* nan                                  never send a call that this regexp matches, in any case
//	brief                                              allow TTLs of under a minute, which no comparison with Redis can
//	5*ZADD {zset} [NX|XX] [CH] ({score} {member})+     a call, five times as likely as others
//	ZRANDMEMBER {zset} [{small}] ~ shape               a call, and how to compare its reply
//
// A pattern is made of:
//
//	word "a b\x00"     literal text; quote, as in Go, what holds a space or one of ()[]{}|~"
//	{pool}             a draw from a pool of this file or of pools.txt
//	{-5..20} {ab*40}   an integer in a range; a text repeated
//	m{1..9}"("         pieces that touch make one argument
//	(A B|3*C)          one of the choices; N* before a choice or a pool's item is its weight
//	[A B|C]            the same, or nothing
//	(A)+ {a}* (A)<2,9> 1 to 4 times; 0 to 3 times; 2 to 9 times
//	#{key}+ #(A B)+    the number of repeats, then the repeats
//
// # Comparing
//
// Replies must have the same bytes, unless the line ends in one or more of these. Errors always must.
//
//	~ unordered   the elements, in any order
//	~ pairs       the elements two by two, in any order; pairs that are nested, as in RESP3, are understood
//	~ shape       the same types and numbers of elements
//	~ type        the same type
//	~ any         anything
//	~ near 50     numbers, also in strings, may differ by 50
//	~ close       numbers may differ in their last digits
//	~ pop         SPOP: as shape, and the sets are then brought back in step
//	~ verbatim    never mutate this call
//	~ alone       leave this call out when grammars are mixed
//
// Add "at" to narrow a way of comparing to the elements, at any depth, that have one of the given indexes or
// follow one of the given names: "~ type at 0 ~ unordered at 1" for a scan, "~ near 999 at idle inactive".
//
// # Invalid calls and time
//
// One call in five is mutated: an argument is dropped, repeated, swapped, replaced by junk or changed in case.
// A call that blocks is timed out at once, whatever its timeout. One that would set a TTL short enough to
// run out is never sent. The other server's clock is set before each call to the time at which Redis ran it,
// to within a few milliseconds, and exactly if the reply shows it in a stream ID. A mismatch that does not
// recur when its episode is run again is put down to those milliseconds.
package difftest
