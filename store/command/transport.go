package command

// Transport carries a [Conn]'s output to a client, as package server does over RESP.
type Transport interface {
	// Push queues a message that no command asked for, in protocol 2 or 3. It is called from any
	// goroutine, often under a store's locks, so it must not block. One that is pushed while a
	// command runs goes out after that command's reply, or at once if the command is blocked.
	Push(message Reply, protocol int)

	// Block is called on the Conn's goroutine when a command is about to wait. The transport sends
	// earlier replies, and calls hangUp if the client leaves before resume, which is called afterwards.
	Block(hangUp func()) (resume func())

	// Close hangs up, from any goroutine. With flush, the reply of a command that is running goes out first.
	Close(flush bool)

	// Describe is for CLIENT LIST, and is called from any goroutine.
	Describe() Peer
}

// Peer describes a transport's client.
type Peer struct {
	Addr, LocalAddr string
	Input, Output   int   // bytes buffered
	Received, Sent  int64 // bytes so far
}
