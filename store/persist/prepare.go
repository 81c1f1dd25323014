package persist

import (
	"context"
	"errors"
	"io/fs"
	"maps"
	"path/filepath"

	"github.com/marrow/marrow/internal/aof"
	"github.com/marrow/marrow/internal/recovery"
	"github.com/marrow/marrow/internal/vfs"
)

// settle syncs what was read, since a process that was killed may not have, and removes its leftovers.
func (f *folder) settle(loaded *recovery.Result) error {
	if f.Manifest == nil {
		_ = f.FS.SyncDir(filepath.Dir(f.Dir)) // it may be read-only, or not ours to read
	}
	if err := f.FS.SyncDir(f.Dir); err != nil {
		return err
	}
	if err := f.syncLog(loaded); err != nil {
		return err
	}
	return f.sweep()
}

func (f *folder) syncLog(loaded *recovery.Result) error {
	if f.Log == nil {
		return nil
	}
	for _, name := range f.Log.Files {
		if filepath.Ext(name) == ".rdb" {
			continue // it was synced before it got that name
		}
		file, err := f.FS.Append(f.Path(name))
		if errors.Is(err, fs.ErrPermission) {
			continue // so no store of ours was writing to it
		} else if err != nil {
			return err
		}
		if err = file.Sync(); err != nil && loaded.Source == f.Log && f.Log.Note != nil {
			f.distrust(aof.ErrSync)
		}
		if err := errors.Join(err, file.Close()); err != nil {
			return err
		}
	}
	return f.FS.SyncDir(f.Path(aof.Dir))
}

// keepTail describes a torn tail, and copies it aside unless it is only the start of a write.
func (f *folder) keepTail(tail *recovery.Tail) (dropped *DroppedTail, err error) {
	if tail == nil {
		return nil, nil
	}
	dropped = &DroppedTail{File: tail.File, Offset: tail.Offset, Size: tail.Size}
	if !tail.Clean && tail.File != recovery.SingleName { // which is never cut
		dropped.SavedAs, err = f.keep(tail.File, tail.Offset, filepath.Base(tail.File)+".tail")
	}
	return dropped, err
}

// startLog makes the log hold what was loaded, and returns the file to append to.
func (f *folder) startLog(ctx context.Context, loaded *recovery.Result) (file vfs.Writer, end aof.End, err error) {
	switch {
	case loaded.Source == nil:
		f.cover()
		file, err = f.newLog()
	case loaded.Source != f.Log || f.note.Unsynced:
		file, err = f.adopt(ctx)
	default:
		return f.resume(loaded)
	}
	return file, end, err
}

// newLog makes an empty log, in a folder that has none.
func (f *folder) newLog() (vfs.Writer, error) {
	if err := f.FS.MkdirAll(f.Path(aof.Dir)); err != nil {
		return nil, err
	}
	if err := f.FS.SyncDir(f.Dir); err != nil { // a process that was killed may have made it
		return nil, err
	}
	var m aof.Manifest
	return f.addIncrement(m, m.NextIncrement())
}

// adopt starts the log again from a snapshot of the store. Until the last step the folder
// opens as it did before, since an empty log gives way to the files that it does not cover.
func (f *folder) adopt(ctx context.Context) (file vfs.Writer, err error) {
	if f.LogIsReplaced() {
		if err := f.retire(); err != nil {
			return nil, err
		}
	}
	if f.Manifest != nil {
		return f.restart(ctx)
	}
	if file, err = f.newLog(); err == nil { // or a crash would leave a base without a manifest
		if err = file.Close(); err == nil {
			file, err = f.restart(ctx)
		}
	}
	if err != nil {
		_ = f.retire() // the source is intact
	}
	return file, err
}

// restart replaces all of the log, in one step, with a base and an empty increment.
func (f *folder) restart(ctx context.Context) (vfs.Writer, error) {
	base, old := f.nextBase(), f.draft()
	size, err := f.writeBase(ctx, base, nil)
	if err != nil {
		return nil, err
	}
	f.cover()
	f.note.Unsynced, f.note.Sizes, f.sizes = false, nil, logSizes{base: size, offset: size}
	file, err := f.addIncrement(aof.Manifest{Base: &base, History: append(old.History, old.Parts()...)}, old.NextIncrement())
	if err != nil {
		f.abandon(base, err)
		return nil, err
	}
	if err := f.purge(); err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return file, nil
}

// resume goes on with the log that was loaded: in its last file if marrow wrote that, or else in a new one.
func (f *folder) resume(loaded *recovery.Result) (file vfs.Writer, end aof.End, err error) {
	m, ends := f.draft(), loaded.Ends
	for _, end := range ends {
		f.sizes.offset += end.Offset
	}
	if m.Base != nil {
		f.sizes.base, ends = ends[0].Offset, ends[1:]
	}
	f.cover()
	if n := len(ends); n > 0 && f.Log.Note != nil && !ends[n-1].Plain {
		end = ends[n-1]
		f.noteSizes(m.Increments[:n-1], ends)
		if err = f.updateNote(); err == nil {
			file, err = f.appendToLast()
		}
	} else {
		f.noteSizes(m.Increments, ends)
		file, err = f.addIncrement(m, m.NextIncrement())
	}
	if err != nil {
		return nil, end, err
	}
	if err = f.purge(); err == nil && loaded.Tail != nil {
		err = f.cut(loaded.Tail, file)
	}
	if err != nil {
		return nil, end, errors.Join(err, file.Close())
	}
	return file, end, nil
}

// noteSizes records how long the latest finished increments are, as a cut between two units would not show.
func (f *folder) noteSizes(finished []aof.Part, ends []aof.End) {
	const most = 16 // Redis refuses a line of over 1,024 bytes
	sizes := map[int64]int64{}
	for i := max(0, len(finished)-most); i < len(finished); i++ {
		sizes[finished[i].Seq] = ends[i].Offset
	}
	if !maps.Equal(sizes, f.note.Sizes) {
		f.note.Sizes, f.stale = sizes, true
	}
}

func (f *folder) lastIncrement() string {
	return recovery.InLog(f.Manifest.Increments[len(f.Manifest.Increments)-1].Name)
}

func (f *folder) appendToLast() (vfs.Writer, error) { return f.FS.Append(f.Path(f.lastIncrement())) }

// cut removes a torn tail, from the file that is open for appending or from an earlier one.
func (f *folder) cut(tail *recovery.Tail, file vfs.Writer) (err error) {
	if tail.File != f.lastIncrement() {
		if file, err = f.FS.Append(f.Path(tail.File)); err != nil {
			return err
		}
		defer func() { err = errors.Join(err, file.Close()) }()
	}
	if err := file.Truncate(tail.Offset); err != nil {
		return err
	}
	return file.Sync()
}
