package remote

// An entry is one Redis string, so that eviction, expiry and a slot's move take all of it or none:
//
//	+-----------+--------------------+----------------------------------------------+
//	| epoch: 16 | lease: 16, or dots | nothing yet, "n" for not found, or "v" value |
//	+-----------+--------------------+----------------------------------------------+
//
// The epoch is the start of the primary's replication ID, which a failover or a restart changes. An entry of another
// epoch counts as missing, lease and all. A lease is random, and is shared by the loads that begin while it is there.
// Only a load that still finds its lease may store, so to delete the key, or to lose it in any way, stops them all.
const (
	leaseSize    = 16
	bodyValue    = "v"
	bodyNotFound = "n"
)

var (
	cacheFetch = joinLua("", "cache", "cache_fetch")
	cacheFill  = joinLua("", "cache", "cache_fill")
	cacheWrite = joinLua("", "cache", "cache_write")
)
