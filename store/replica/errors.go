package replica

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/marrow/marrow/internal/bridge"
)

var (
	// ErrReadOnly is what every write gets. Over RESP it is READONLY.
	ErrReadOnly = bridge.ErrReadOnly
	// ErrStopped is wrapped, with the cause, by the errors of a replica that could not apply what its primary sent.
	ErrStopped = errors.New("replica: stopped following")
	// ErrUnsupported is such a cause: something that [Options.SkipUnsupported] would pass over.
	ErrUnsupported = errors.New("marrow cannot hold this (SkipUnsupported follows the rest)")
)

// CommandError is a command from the primary that could not be applied.
type CommandError struct {
	Command string // its name
	Offset  int64  // where it, or its transaction, starts
	Err     error
}

func (e *CommandError) Error() string {
	return fmt.Sprintf("%.64q at offset %d failed: %.300q", e.Command, e.Offset, e.Err.Error())
}

func (e *CommandError) Unwrap() error { return e.Err }

// stopped marks an error that another try would only meet again.
func stopped(cause error) error { return fmt.Errorf("%w: %w", ErrStopped, cause) }

// A refusal is an error reply, or one that makes no sense.
type refusal struct{ command, reply string }

func (e *refusal) Error() string {
	return fmt.Sprintf("%s was answered with %.200q", e.command, e.reply)
}

// passing reports whether the server is only not ready yet.
func (e *refusal) passing() bool {
	code, _, _ := strings.Cut(e.reply, " ")
	return slices.Contains([]string{"LOADING", "NOMASTERLINK", "MASTERDOWN", "BUSY", "TRYAGAIN"}, code)
}
