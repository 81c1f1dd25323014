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
	ErrClosed   = errors.New("cache: closed")
	ErrTooLarge = errors.New("cache: the entry costs more than the cache can hold")
	ErrInvalid  = errors.New("cache: invalid argument")
	ErrCycle    = errors.New("cache: the call would wait for itself")
	ErrCorrupt  = errors.New("cache: the saved cache is damaged")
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

func (e *PanicError) Error() string { return fmt.Sprintf("cache: panic: %v\n\n%s", e.Value, e.Stack) }

func isPanic(err error) bool {
	_, ok := errors.AsType[*PanicError](err)
	return ok
}
