// Package rdb reads and writes the snapshot files of Redis and Valkey, and the payloads of DUMP.
//
// [Reader] takes versions 1 to 14 and Valkey's, with every encoding that they have had. [Writer] makes
// version 14, or an older one for an older server. [Dump] and [Restore] do the same for one value.
//
//	file:     REDIS0014 | aux | select 0 | sizes | key | key | select 1 | ... | ff | CRC-64
//	key:      [fc deadline] | type | name | value
//	payload:  type | value | version | CRC-64
//
// # Reading
//
// Values come in the encoding that Redis 8.8 gives them on load, and empty collections are dropped.
// All input is checked in full, so what is accepted is safe to use in any way. Damage gives an [*Error]
// with an offset. Memory follows the bytes that have arrived, not the lengths that they claim, though
// LZF can make them 88 times as many. One key is held whole, and no string in it may reach 2 GiB.
//
// Arrays, function libraries and the data of modules are [*Unsupported], unless the caller asks to skip
// them. Idle times, access counters and a cluster's slots are read and not kept.
//
// # Writing
//
// A value that a version cannot hold is refused by its key. Only statistics are left out in silence:
// below version 13 a stream's two counts of idempotent additions, and in version 10 the time at
// which each consumer was last active. Strings are compressed only if they are long and shrink a lot.
//
// Filters are module values named marrow-bf and marrow-cf, which no other server loads: see
// [FilterRule]. RedisBloom's own types have other bits, and are unsupported.
//
// # Several cores
//
// An [Encoder] turns keys into bytes on any goroutine, for [Writer.WriteEncoded]. [Reader.ReadBatch]
// only finds where keys end, and leaves the work to [Batch.Decode] on any goroutine. Neither way
// allocates for a string.
package rdb
