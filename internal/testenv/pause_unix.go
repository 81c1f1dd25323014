//go:build unix

package testenv

import (
	"syscall"

	"github.com/stretchr/testify/require"
)

// Pause stops the server's process, which leaves its links open and silent.
func (n *Node) Pause() { require.NoError(n.tb, n.process.Signal(syscall.SIGSTOP)) }

// Resume undoes [Node.Pause].
func (n *Node) Resume() { require.NoError(n.tb, n.process.Signal(syscall.SIGCONT)) }
