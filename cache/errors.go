package cache

import (
	"errors"
	"fmt"
	"runtime/debug"
)

// Errors, for use with [errors.Is].
var (
	// ErrNotFound is what a loader returns, perhaps wrapped, for a key that its source does not have.
	ErrNotFound = errors.New("cache: not found")
	// ErrClosed is what writes and loads return after [Cache.Close].
	ErrClosed = errors.New("cache: closed")
	// ErrTooLarge means that one entry costs more than MaxCost, or than 2^32-1.
	ErrTooLarge = errors.New("cache: the entry costs more than the cache can hold")
	// ErrInvalid is wrapped by an error that names a bad option or argument.
	ErrInvalid = errors.New("cache: invalid argument")
	// ErrCycle means that a loader, or the write of [Cache.WriteThrough], has come back to its own key.
	ErrCycle = errors.New("cache: the call would wait for itself")
	// ErrCorrupt is how [Cache.Restore] refuses what [Cache.Save] did not write.
	ErrCorrupt = errors.New("cache: the saved cache is damaged")
)

var (
	errKey         = invalid("the key holds a NaN or a value that cannot be compared")
	errNegativeTTL = invalid("the TTL is negative")
	errNilFunc     = invalid("the function is nil")
	errGoexit      = &PanicError{Value: "runtime.Goexit was called"}
)

func invalid(what string) error { return fmt.Errorf("%w: %s", ErrInvalid, what) }

// PanicError stands for a panic, or a [runtime.Goexit], in a function that the cache called for others.
type PanicError struct {
	Value any    // as recover gave it
	Stack []byte // of the goroutine that panicked
}

func panicked(value any) *PanicError { return &PanicError{value, debug.Stack()} }

// Error includes the stack.
func (e *PanicError) Error() string { return fmt.Sprintf("cache: panic: %v\n\n%s", e.Value, e.Stack) }

func isPanic(err error) bool {
	_, ok := errors.AsType[*PanicError](err)
	return ok
}
