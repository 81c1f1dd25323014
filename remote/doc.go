// Package remote shares marrow's patterns between processes, through Redis or Valkey 7 or later.
//
// [Cache] puts a second level behind package cache, and keeps the first level of every instance in step
// with it. [Locks] and [Redlock] are back ends for package lock, and [Limits] is one for package limit.
//
// Everything takes a go-redis UniversalClient, so standalone servers, Sentinel, Cluster, TLS and ACL users
// all work. The client stays the caller's, to close last. A call returns when its context ends, whatever the
// client's options; a command that it leaves behind ends with the client's own timeouts.
package remote
