package limit

import "errors"

var (
	// ErrCost means a cost that is negative, or more than could ever pass at once.
	ErrCost = errors.New("limit: cost can never pass")

	// ErrFull means that the back end has no room to count the call, and so refuses it.
	ErrFull = errors.New("limit: no memory left to count in")

	// ErrClosed is returned after Close.
	ErrClosed = errors.New("limit: closed")
)
