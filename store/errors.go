package store

import (
	"errors"
	"fmt"

	"github.com/marrow/marrow/internal/num"
)

// Compare errors with [errors.Is]. A command that fails has changed nothing, unless with [ErrLogFailed].
var (
	// ErrNotFound stands for Redis's nil reply: there is no such key, field, member or item.
	ErrNotFound = errors.New("store: not found")
	// ErrWrongType means that the key holds a value of another type.
	ErrWrongType = errors.New("store: key holds the wrong type of value")
	// ErrOOM means that a write would pass MaxMemory or MaxKeys, and the policy cannot make room.
	ErrOOM = errors.New("store: write would pass MaxMemory or MaxKeys")
	// ErrClosed is returned by every command after [DB.Close].
	ErrClosed = errors.New("store: closed")

	// ErrInvalidArgument is wrapped by an error that says which argument, and why.
	ErrInvalidArgument = errors.New("store: invalid argument")
	// ErrTooLong means that a key or a value would be longer than 512 MiB.
	ErrTooLong = errors.New("store: key or value would pass 512 MiB")
	// ErrNotInteger means that the stored value is not the plain decimal form of an int64.
	ErrNotInteger = errors.New("store: value is not an integer or is out of range")
	// ErrOverflow means that the result of an increment would not fit in an int64.
	ErrOverflow = errors.New("store: increment or decrement would overflow")
	// ErrNotFloat means that the stored value is not a number.
	ErrNotFloat = num.ErrNotFloat
	// ErrNotFinite means that an increment, or its result, is NaN or infinite.
	ErrNotFinite = num.ErrNotFinite

	// ErrUndeclaredKey means that a transaction reached beyond the keys given to [DB.Atomic].
	ErrUndeclaredKey = errors.New("store: key was not declared to Atomic")
	// ErrTxDone means that a [Tx] was used after its function returned.
	ErrTxDone = errors.New("store: transaction has ended")
)

var errCannotFit = fmt.Errorf("%w, even with every other key gone", ErrOOM)

func invalid(reason string) error { return fmt.Errorf("%w: %s", ErrInvalidArgument, reason) }

// ignoreMissing is for commands that treat a missing key as an empty value.
func ignoreMissing(err error) error {
	if isMissing(err) {
		return nil
	}
	return err
}

func isMissing(err error) bool { return err == ErrNotFound } //nolint:errorlint // never wrapped inside this package

func atMostOne(a, b, c bool) bool {
	if a {
		return !b && !c
	}
	return !b || !c
}
