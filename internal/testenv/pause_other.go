//go:build !unix

package testenv

// Pause skips the test: only Unix can stop a process.
func (n *Node) Pause() { n.tb.Skip("stopping a process takes Unix") }

// Resume undoes [Node.Pause].
func (n *Node) Resume() {}
