package persist

import (
	"errors"
	"fmt"

	"github.com/marrow/marrow/internal/bridge"
	"github.com/marrow/marrow/internal/recovery"
	"github.com/marrow/marrow/internal/vfs"
	"github.com/marrow/marrow/store"
)

// Why [Open] refuses a folder, besides [store.ErrOOM]. Compare with [errors.Is].
var (
	// ErrLocked means that the folder is open already, in this process or another.
	ErrLocked = vfs.ErrLocked
	// ErrDamaged means that a file is missing, or is not as it was written, in a way that no crash explains.
	ErrDamaged = recovery.ErrDamaged
	// ErrUnsupported means that a file holds something that [Options.SkipUnsupported] would leave out.
	ErrUnsupported = recovery.ErrUnsupported
	// ErrConflict means that loading one file would ignore another, such as a dump.rdb that was copied in beside a log.
	ErrConflict = recovery.ErrConflict
)

var (
	// ErrBusy means that the same background job is running or queued already.
	ErrBusy = errors.New("persist: that job is already in progress")
	// ErrNoLog is returned by what needs a log, under [Options.SnapshotOnly].
	ErrNoLog = errors.New("persist: the store has no log")
	// ErrSaveFailed is wrapped, with the cause, by the writes that [Options.SnapshotOnly] refuses until a save succeeds.
	ErrSaveFailed = bridge.ErrSaveFailed
)

// DroppedTail is the end of a log that held no whole write, as a crash can leave it.
type DroppedTail struct {
	File         string // relative to the folder
	Offset, Size int64
	// SavedAs names the file in the folder that keeps those bytes, if they were more than the start of a write.
	SavedAs string
}

func (t *DroppedTail) Error() string {
	text := fmt.Sprintf("dropped %d bytes of an unfinished write from %q at offset %d", t.Size, t.File, t.Offset)
	if t.SavedAs != "" {
		text += fmt.Sprintf(", and kept them in %q", t.SavedAs)
	}
	return text
}

func invalid(reason string) error { return fmt.Errorf("%w: %s", store.ErrInvalidArgument, reason) }
