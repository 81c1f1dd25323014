// Package replica keeps a read-only store equal to a live Redis or Valkey, by speaking to it as a replica does.
// A read is then a function call, with no round trip, and writes go to the primary through any client.
//
//	primary ── a full copy (RDB) ──> loaded unseen, swapped in at once ──┐
//	        ── each write, in order ──> applied, a transaction as one ───┴─> Replica.DB
//
// Readers see a state that the primary had: never half a copy or half a transaction. Only the primary
// deletes keys, but one whose deadline has passed by the local clock is hidden. Keyspace events,
// watches, blocked XREADs and what is published on the primary all reach local callers.
//
// # When the link drops
//
// The replica goes on serving what it has, and dials again until Close. It resumes from its offset if the
// primary's backlog still holds that, and otherwise takes a new copy, for which it needs twice the memory.
// [Status.Lag] bounds how stale a read can be, and [Replica.CatchUp] gives read-your-writes.
//
// # When it cannot follow
//
// A command that is unknown or fails, or a copy that cannot be loaded, stops it for good. [Replica.Done] is
// closed, and reads fail with [Replica.Err], which names the cause, unless [Options.ServeStale] is set.
//
// # Sentinel and Cluster
//
// With MasterName, the addresses are Sentinels'. The replica asks them each second, and moves to the primary of the newest failover.
//
// An address of a Cluster node stands for the whole Cluster: each shard has a link, and all feed one store. Order and
// transactions then hold within a shard, and a flush or a new copy touches only that shard's keys. While a slot moves,
// readers see the copy of a key that the Cluster's clients would get. The user also needs INFO, CLUSTER NODES and CLUSTER SLOTS.
//
// # What the primary sees
//
// It lists one more replica, and one more client, which asks for INFO each second. The replica can never take over, so
// it gives Sentinel a priority of 0, and acknowledges offset 0 to keep WAIT from counting it: see [Options.CountInWait].
// Nothing keeps min-replicas-to-write from counting it, so raise that by one for each of these.
package replica
