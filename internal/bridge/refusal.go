package bridge

import (
	"errors"
	"fmt"
)

// The reasons for which a store refuses writes.
var (
	// ErrLogFailed is store.ErrLogFailed.
	ErrLogFailed = errors.New("store: the log has failed")
	// ErrSaveFailed is for a store that has only snapshots, and could not write the last.
	ErrSaveFailed = errors.New("persist: writes are refused until a snapshot can be saved")
	// ErrReadOnly is for a [Follower] that is a replica.
	ErrReadOnly = errors.New("replica: it is read-only: write to its primary")
)

// LogFailed wraps an error of a [Journal] in [ErrLogFailed]. Nil stays nil.
func LogFailed(cause error) error {
	if cause == nil {
		return nil
	}
	return fmt.Errorf("%w: %w", ErrLogFailed, cause)
}

// IsReplica reports whether a view's store refuses writes with [ErrReadOnly].
func IsReplica(v View) bool { return errors.Is(EngineOf(v).Refusal(), ErrReadOnly) }
