// Package server lets unchanged Redis clients use a [store.DB] that Go code is using too.
//
// [Server.Serve] speaks RESP2 and RESP3 on any listener: TCP, a Unix socket or TLS.
// [Server.Dial] connects in memory, with no port, and works under testing/synctest.
//
// Each client has one goroutine, which runs all the requests of one read and answers them with
// one write. It never waits for the socket: what does not fit is queued for a second goroutine.
//
// If the store has a log, that write comes only once the log has made the requests' writes safe. If
// the log fails instead, an error takes the place of the first reply in doubt, and the client is closed.
//
// # Limits
//
// Those with a name can be changed by CONFIG SET.
//
//	maxclients                  10,000     the next one is told so, and closed
//	timeout                     none       seconds that a client may idle, unless subscribed, monitoring or blocked
//	proto-max-bulk-len          512 MiB    an argument; 16 KiB before AUTH
//	arguments                   2^31-1     ten before AUTH
//	inline request              64 KiB
//	client-query-buffer-limit   1 GiB      input that has not run, with 16 bytes an argument,
//	                                       and the client's subscriptions and watched keys
//	unread replies              16 MiB     the client's commands wait until it reads
//	client-output-buffer-limit  32 MiB     of unread messages, or 8 MiB for a minute; the
//	                                       subscriber is told so after the last, and closed
//
// A reply is encoded as the client reads it, so encoding one of any size takes no more than those
// 16 MiB. They fall to 64 KiB while all clients together have 256 MiB unread. A client that waits
// for this reason may go on writing, up to its query buffer's limit. To close such a client
// instead, and to bound a reply's size, set the normal class of client-output-buffer-limit.
// While all clients together have 1 GiB unread, a subscriber that falls 64 KiB behind is closed.
// Before AUTH, a client is closed once it is owed 256 KiB.
//
// # Safety
//
// Without [Options.Password], Serve refuses a TCP address that is not loopback. A client that
// speaks HTTP is closed before it can run a command. A command that panics gets an error reply.
//
// CONFIG SET bind can open and close further loopback listeners, on the port of the first one, if
// that is plain TCP. It fails unless its list has the address of every listener given to Serve.
package server
