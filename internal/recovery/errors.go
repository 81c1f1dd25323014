package recovery

import (
	"errors"
	"fmt"

	"github.com/marrow/marrow/internal/aof"
	"github.com/marrow/marrow/rdb"
)

// The kinds of refusal. Package persist exports and describes them.
var (
	ErrDamaged     = errors.New("persist: a file is damaged or missing")
	ErrUnsupported = errors.New("persist: a file holds something that marrow cannot")
	ErrConflict    = errors.New("persist: the folder's files disagree")
)

// CommandError is a logged command that cannot be replayed.
type CommandError struct {
	File    string
	Offset  int64 // of its unit
	Command string
	Err     error
}

func (e *CommandError) Error() string {
	return fmt.Sprintf("%q at offset %d: %.64q failed: %.300q", e.File, e.Offset, e.Command, e.Err.Error())
}

func (e *CommandError) Unwrap() error { return e.Err }

// marked is an error that also matches a sentinel, without repeating its text.
type marked struct {
	error
	kind error
}

func (m marked) Unwrap() []error { return []error{m.error, m.kind} }

func refuse(kind error, format string, args ...any) error {
	return marked{fmt.Errorf(format, args...), kind}
}

func unsupported(err error) error {
	return refuse(ErrUnsupported, "%w (SkipUnsupported loads the rest)", err)
}

// fromRDB names the file in an error from loading it. Whatever is not the disk's fault is the file's.
func fromRDB(name string, err error) error {
	err = fmt.Errorf("%q: %w", name, err)
	if _, ok := errors.AsType[*rdb.Unsupported](err); ok {
		return unsupported(err)
	}
	if errors.Is(err, rdb.ErrCorrupt) || errors.Is(err, rdb.ErrVersion) {
		return marked{err, ErrDamaged}
	}
	return err
}

func fromLog(err error) error {
	if _, ok := errors.AsType[*aof.DamageError](err); ok {
		return marked{err, ErrDamaged}
	}
	return err
}
