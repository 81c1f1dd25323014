package shell

import (
	"io"
	"strconv"
	"time"

	"github.com/marrow/marrow/object"
	"github.com/marrow/marrow/rdb"
)

// leeway is the TTL that the first key to expire is given, in a dump whose time can only be guessed.
const leeway = time.Hour

// savedAt returns the time in a dump's header. Without one it guesses, and reads the whole dump
// to do so: copying a file changes its modification time, which may then be past every deadline.
func savedAt(dump io.Reader, modified time.Time) (saved time.Time, guessed bool) {
	r := rdb.NewReader(dump, rdb.ReadOptions{SkipUnsupported: true})
	var batch rdb.Batch
	err := r.ReadBatch(&batch) // loading reports any damage
	ctime, _ := r.Aux("ctime")
	if seconds, err := strconv.ParseUint(ctime, 10, 32); err == nil && seconds > 0 {
		return time.Unix(int64(seconds), 0), false
	}
	saved = modified
	precede := func(deadline int64) {
		if at := time.UnixMilli(deadline); deadline > leeway.Milliseconds() && at.Add(-leeway).Before(saved) {
			saved = at.Add(-leeway)
		}
	}
	for ; err == nil; err = r.ReadBatch(&batch) {
		_ = batch.Decode(func(_, _ string, value object.Value, deadline int64) error {
			if hash, ok := value.(*object.Hash); ok {
				precede(hash.Soonest())
			}
			precede(deadline)
			return nil
		})
	}
	return saved, true
}
