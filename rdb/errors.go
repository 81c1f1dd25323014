package rdb

import (
	"errors"
	"fmt"
)

// The reasons for which input is refused. An [Error] wraps one of them, an [*Unsupported], or the source's own error.
var (
	// ErrCorrupt reports damage. Input that ends too soon also matches [io.ErrUnexpectedEOF].
	ErrCorrupt = errors.New("corrupt data")
	// ErrChecksum reports that the bytes are not those that were written. It also matches ErrCorrupt.
	ErrChecksum = fmt.Errorf("%w: wrong checksum", ErrCorrupt)
	// ErrVersion reports input that is not in a known version of the format, or not in the format at all.
	ErrVersion = errors.New("unknown format")
)

// ErrClosed is returned by a [Writer] after its Close.
var ErrClosed = errors.New("rdb: writer is closed")

// Error says where reading failed.
type Error struct {
	Offset int64  // from the start of the input
	Key    string // empty outside a key
	Err    error
}

func (e *Error) Error() string {
	if e.Key == "" {
		return fmt.Sprintf("rdb: at offset %d: %v", e.Offset, e.Err)
	}
	return fmt.Sprintf("rdb: at offset %d, key %.200q: %v", e.Offset, e.Key, e.Err)
}

func (e *Error) Unwrap() error { return e.Err }

// Feature is a sort of thing that a file may hold and marrow cannot.
type Feature string

// The features.
const (
	ModuleValue     Feature = "module value"
	ModuleData      Feature = "module data" // what a module keeps outside any key
	KeyMetadata     Feature = "key metadata"
	Array           Feature = "array"
	FunctionLibrary Feature = "function library"
)

// Unsupported is something sound that marrow cannot hold. It is an error unless [ReadOptions.SkipUnsupported] is set.
type Unsupported struct {
	Feature Feature
	Name    string // a library's, or the nine characters of a module's type; an array has none
	DB      int
	Key     string // empty for module data and for a library
}

func (u *Unsupported) Error() string {
	if u.Name == "" {
		return fmt.Sprintf("unsupported %s", u.Feature)
	}
	return fmt.Sprintf("unsupported %s %.200q", u.Feature, u.Name)
}

// RefusedError reports a value that cannot be written without loss. Nothing of it was written.
type RefusedError struct {
	Key     string // empty for a DUMP payload
	Version Version
	What    string // such as "deadlines on hash fields"
}

func (e *RefusedError) Error() string {
	if e.Key == "" {
		return fmt.Sprintf("rdb: version %d cannot hold %s", e.Version, e.What)
	}
	return fmt.Sprintf("rdb: key %.200q: version %d cannot hold %s", e.Key, e.Version, e.What)
}
