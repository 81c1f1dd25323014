package persist

import (
	"errors"
	"io/fs"
	"slices"

	"github.com/marrow/marrow/internal/aof"
	"github.com/marrow/marrow/internal/recovery"
)

// purge deletes the files that a rewrite has replaced. The manifest that says so is durable.
func (f *folder) purge() error {
	m := f.draft()
	if len(m.History) == 0 {
		return nil
	}
	if err := f.removeDurably(names(m.History)); err != nil {
		return err
	}
	m.History = nil
	return f.commit(m)
}

// removeDurably is for files of the log, so that what lists them can go next.
func (f *folder) removeDurably(names []string) error {
	if err := f.removeEach(names); err != nil {
		return err
	}
	return f.FS.SyncDir(f.Path(aof.Dir))
}

func (f *folder) removeEach(names []string) error {
	for _, name := range names {
		if err := f.remove(name); err != nil {
			return err
		}
	}
	return nil
}

func names(parts []aof.Part) (all []string) {
	for _, part := range parts {
		all = append(all, recovery.InLog(part.Name))
	}
	return all
}

// retire deletes a log whose data is safe elsewhere. Renaming its manifest ends it in one step.
func (f *folder) retire() error {
	if f.Manifest != nil {
		if err := f.setStraysAside(); err != nil {
			return err
		}
		retired := f.ManifestPath + recovery.RetiredSuffix
		if err := f.FS.Rename(f.Path(f.ManifestPath), f.Path(retired)); err != nil {
			return err
		}
		f.Leftovers = append(f.Leftovers, names(append(f.Manifest.Parts(), f.Manifest.History...))...)
		f.Retired, f.Manifest, f.note = append(f.Retired, retired), nil, recovery.Note{}
	}
	if len(f.Retired) == 0 {
		return nil
	}
	if err := f.sweep(); err != nil {
		return err
	}
	f.Log = nil
	_ = f.remove(aof.Dir) // unless it holds something of the user's
	return nil
}

// setStraysAside renames the files that would otherwise look like a log that has lost its manifest.
func (f *folder) setStraysAside() error {
	if f.Log == nil || !slices.ContainsFunc(f.Strays, recovery.IsData) {
		return nil
	}
	for _, name := range f.Strays {
		if path := f.Path(recovery.InLog(name)); recovery.IsData(name) {
			if err := f.FS.Rename(path, path+".unlisted"); err != nil && !errors.Is(err, fs.ErrNotExist) {
				return err
			}
		}
	}
	return f.FS.SyncDir(f.Path(aof.Dir))
}

// sweep deletes leftovers. A retired manifest is durable before its files go, and goes after them.
func (f *folder) sweep() error {
	var err error
	if len(f.Retired) == 0 {
		err = f.removeEach(f.Leftovers)
	} else {
		for _, step := range [][]string{nil, f.Leftovers, f.Retired} {
			if err == nil {
				err = f.removeDurably(step)
			}
		}
	}
	if err == nil {
		f.Leftovers, f.Retired = nil, nil
	}
	return err
}
