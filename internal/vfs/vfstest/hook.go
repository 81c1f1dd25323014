package vfstest

import (
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
)

// Failures for a [Hook] to return.
var (
	// ErrIO is a broken disk.
	ErrIO = errors.New("input/output error")
	// ErrFull is a full disk.
	ErrFull = errors.New("no space left on device")
	// ErrShortWrite is a disk that fills up during a write: half of the bytes are written.
	ErrShortWrite = fmt.Errorf("short write: %w", ErrFull)
)

// Kind is a kind of operation.
type Kind string

// The kinds of operation, one for each method.
const (
	Mkdir    Kind = "mkdir"
	List     Kind = "list"
	Stat     Kind = "stat"
	Open     Kind = "open"
	Create   Kind = "create"
	Append   Kind = "append"
	Rename   Kind = "rename"
	Remove   Kind = "remove"
	SyncDir  Kind = "syncdir"
	Lock     Kind = "lock"
	Read     Kind = "read"
	Write    Kind = "write"
	Sync     Kind = "sync"
	Truncate Kind = "truncate"
	Close    Kind = "close"
)

// Changes reports whether an operation of this kind can change what a crash leaves behind.
func (k Kind) Changes() bool {
	switch k {
	case List, Stat, Open, Append, Read, Close:
		return false
	default:
		return true
	}
}

// Op is an operation that is about to happen.
type Op struct {
	Index int // how many came before it
	Kind  Kind
	Path  string
}

func (o Op) String() string { return fmt.Sprintf("#%d %s %s", o.Index, o.Kind, o.Path) }

// Hook runs before each operation, on its goroutine. It may block, as a slow disk does, or call
// [FS.Kill] or [FS.PowerCut]. An error fails the operation, which then does nothing, except that:
//   - a Write that gets [ErrShortWrite] writes half;
//   - a Sync forgets the dirty bytes, as Linux does: they can still be read, but reach the disk as zeros;
//   - a Close closes.
type Hook func(Op) error

// FailAt returns a hook that fails the operation with an index.
func FailAt(index int, err error) Hook {
	return func(op Op) error {
		if op.Index == index {
			return err
		}
		return nil
	}
}

// FailAll returns a hook that fails every operation of a kind.
func FailAll(kind Kind, err error) Hook {
	return func(op Op) error {
		if op.Kind == kind {
			return err
		}
		return nil
	}
}

// SetHook replaces the hook. Nil removes it.
func (f *FS) SetHook(hook Hook) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.hook = hook
}

// Ops returns the number of operations so far, which is the index of the next.
func (f *FS) Ops() int {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.ops
}

// Handles returns the number of open files and held locks.
func (f *FS) Handles() int {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.handles
}

func (f *FS) announce(kind Kind, path string) error {
	f.mu.Lock()
	op, hook := Op{f.ops, kind, path}, f.hook
	f.ops++
	f.mu.Unlock()
	if hook == nil {
		return nil
	}
	return hook(op)
}

// do runs an operation under the lock, unless the hook fails it.
func (f *FS) do(kind Kind, path string, op func(path string) error) error {
	path = filepath.Clean(path)
	err := f.announce(kind, path)
	if err == nil {
		f.mu.Lock()
		defer f.mu.Unlock()
		err = op(path)
	}
	return pathError(kind, path, err)
}

func pathError(kind Kind, path string, err error) error {
	if err == nil {
		return nil
	}
	return &fs.PathError{Op: string(kind), Path: path, Err: err}
}
