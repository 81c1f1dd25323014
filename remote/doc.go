// Package remote shares marrow's patterns between processes, through Redis or Valkey 7 or later.
//
// [Cache] puts a second level behind package cache, and keeps the first level of every instance in step
// with it. The back ends for packages lock and limit make those hold across instances.
//
// Everything takes a go-redis UniversalClient, so standalone servers, Sentinel, Cluster, TLS and ACL users
// all work. The client stays the caller's, to close last. A call returns when its context ends, whatever the
// client's options; a command that it leaves behind ends with the client's own timeouts.
package remote
