package persist

import (
	"crypto/rand"
	"errors"
	"io"
	"slices"

	"github.com/marrow/marrow/internal/aof"
	"github.com/marrow/marrow/internal/recovery"
	"github.com/marrow/marrow/internal/vfs"
	"github.com/marrow/marrow/store"
)

// folder makes the changes to a store's files, in an order that is safe against a crash at any
// point. It keeps the Manifest and Dump of its survey up to date.
type folder struct {
	*recovery.Folder
	db *store.DB

	// note is what the manifest's should be, but for the limits. Unless stale, the disk has it for sure.
	note  recovery.Note
	stale bool
	// dumpInMemory is false if dump.rdb holds things that were skipped.
	dumpInMemory bool
	// spare is set while the manifest's last increment is one that the log has not switched to.
	spare bool
	// sizes are the log's as Open left it.
	sizes logSizes
}

func newFolder(files *recovery.Folder, loaded *recovery.Result) *folder {
	f := &folder{Folder: files, db: loaded.DB, dumpInMemory: len(loaded.Skipped) == 0}
	if f.Log != nil && f.Log.Note != nil {
		f.note = *f.Log.Note
	} else if f.Manifest != nil {
		for _, part := range f.Manifest.History { // they are Redis's to delete
			f.Strays = append(f.Strays, part.Name)
		}
		f.Manifest.History = nil
	}
	return f
}

// prints returns the fingerprints of those sources that exist.
func prints(sources ...*recovery.Source) (all []string) {
	for _, s := range sources {
		if s != nil {
			all = append(all, s.Print)
		}
	}
	return all
}

// cover notes that the log overrides the other files as they now are.
func (f *folder) cover() {
	if covers := prints(f.Single, f.Dump); !slices.Equal(covers, f.note.Covers) || f.note.Token == "" {
		f.note.Covers, f.note.Token, f.stale = covers, rand.Text(), true
	}
}

// commit writes a manifest, which becomes the folder's unless the error leaves no doubt that it has not.
func (f *folder) commit(m aof.Manifest) error {
	f.note.Limits, f.stale = recovery.LimitsOf(f.db), true
	m.Comments, m.Sealed = []string{f.note.Comment()}, true
	err := f.replace(f.ManifestPath, func(w io.Writer) error {
		_, err := w.Write(m.Bytes())
		return err
	})
	if err == nil || inDoubt(err) {
		f.Manifest, f.stale = &m, err != nil
	}
	return err
}

// draft returns a copy of the manifest to edit.
func (f *folder) draft() aof.Manifest {
	if f.Manifest == nil {
		return aof.Manifest{}
	}
	return aof.Manifest{Base: f.Manifest.Base, History: slices.Clone(f.Manifest.History), Increments: slices.Clone(f.Manifest.Increments)}
}

func (f *folder) updateNote() error {
	if !f.stale && f.note.Limits == recovery.LimitsOf(f.db) {
		return nil
	}
	return f.commit(f.draft())
}

// distrust has the next Open write a new base after a failed fsync: it could read bytes
// that will never reach the disk, and must not append after them.
func (f *folder) distrust(failure error) {
	if errors.Is(failure, aof.ErrSync) && (!f.note.Unsynced || f.stale) {
		f.note.Unsynced = true
		_ = f.commit(f.draft()) // the first failure is the one to report
	}
}

// addIncrement makes an empty file, and commits m with it as the last increment.
func (f *folder) addIncrement(m aof.Manifest, part aof.Part) (vfs.Writer, error) {
	name := recovery.InLog(part.Name)
	file, err := f.FS.Create(f.Path(name))
	if err != nil {
		return nil, err
	}
	m.Increments = append(m.Increments, part)
	if err = f.FS.SyncDir(f.Path(aof.Dir)); err == nil {
		if err = f.commit(m); err == nil {
			return file, nil
		}
	}
	if _ = file.Close(); !inDoubt(err) {
		_ = f.remove(name) // an empty one does no harm
	}
	return nil, err
}

// nextBase avoids the names of files that are not ours to replace.
func (f *folder) nextBase() aof.Part {
	m := f.draft()
	for _, name := range f.Strays {
		m.History = append(m.History, aof.Part{Name: name})
	}
	return m.NextBase()
}
