package lock

import "errors"

var (
	// ErrBusy is how a Try method says that it would have to wait.
	ErrBusy = errors.New("lock: busy")

	// ErrNotHeld is returned for a lease that has ended, in whatever way.
	ErrNotHeld = errors.New("lock: not held")

	// ErrMismatch means that the name is in use as another kind, or with another capacity.
	ErrMismatch = errors.New("lock: name in use with another kind or capacity")

	// ErrInvalid means a name, count or duration that can never work.
	ErrInvalid = errors.New("lock: invalid argument")

	// ErrClosed is returned after Close, and is the cause of the contexts that Close ends.
	ErrClosed = errors.New("lock: closed")

	// ErrLost is the cause of a lease's context if the lease ran out, or the back end no longer knows it.
	ErrLost = errors.New("lock: lease lost")

	// ErrUnlocked is the cause of a lease's context after [Lease.Unlock].
	ErrUnlocked = errors.New("lock: unlocked")
)
