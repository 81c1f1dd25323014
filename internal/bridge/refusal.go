package bridge

import "errors"

// ErrSaveFailed is wrapped by the refusal of a store that has only snapshots, and could not write the last.
var ErrSaveFailed = errors.New("persist: writes are refused until a snapshot can be saved")

// Refuser is an [Engine], for asking ahead whether it would take a write.
type Refuser interface {
	// Refusal returns the error that a write would get because of the log or of [Engine.Refuse], or nil.
	Refusal() error
}
