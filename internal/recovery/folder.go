package recovery

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/marrow/marrow/internal/aof"
	"github.com/marrow/marrow/internal/vfs"
)

// Names in a folder.
const (
	DumpName   = "dump.rdb"
	SingleName = "appendonly.aof"
	// TempSuffix ends the name of a file that is still being written.
	TempSuffix = ".marrow-tmp"
	// RetiredSuffix ends the name of a manifest whose files are being deleted.
	RetiredSuffix = ".marrow-retired"
)

// Folder describes the files of a store. Its paths are relative to Dir.
type Folder struct {
	FS  vfs.FS
	Dir string

	// These are nil if absent.
	Log, Single, Dump *Source
	Manifest          *aof.Manifest
	// ManifestPath is where the manifest is, or belongs.
	ManifestPath string

	// Leftovers are marrow's own files that hold nothing of use. Retired are the manifests that list some of them.
	Leftovers, Retired []string
	// Strays are the other names in the log's folder that the manifest does not list.
	Strays []string

	lookalikes []string // data files under names that are not read
}

// CheckDir refuses a path that is not the folder of a store, but one of the things in it.
func CheckDir(fsys vfs.FS, dir string) error {
	info, err := fsys.Stat(dir)
	if err != nil {
		return err
	}
	if !info.IsDir {
		return fmt.Errorf("it is a file: give the folder that holds %s or %s", DumpName, aof.Dir)
	}
	names, err := fsys.List(dir)
	if i := slices.IndexFunc(names, partName.MatchString); i >= 0 && !slices.Contains(names, aof.Dir) {
		return fmt.Errorf("it holds %q, as the %s of a store does: give the folder above it", names[i], aof.Dir)
	}
	return err
}

// Survey lists a folder, and refuses one whose log has lost a file or its manifest.
func Survey(fsys vfs.FS, dir string) (*Folder, error) {
	names, err := fsys.List(dir)
	if err != nil {
		return nil, err
	}
	f := &Folder{FS: fsys, Dir: dir, ManifestPath: InLog(aof.ManifestName)}
	for _, name := range names {
		switch ext := strings.ToLower(filepath.Ext(name)); ext {
		case TempSuffix:
			f.Leftovers = append(f.Leftovers, name)
		case ".rdb", ".aof":
			f.lookalikes = append(f.lookalikes, name)
		}
	}
	var dumpErr error
	f.Dump, dumpErr = Describe(fsys, dir, DumpName)
	f.Single, err = Describe(fsys, dir, SingleName)
	if err := errors.Join(dumpErr, err); err != nil {
		return nil, err
	}
	if f.Single != nil {
		f.Single.Note = nil // its preamble may be a snapshot of ours, but we did not write the rest
	}
	if err := f.surveyLog(); err != nil {
		return nil, err
	}
	return f, nil
}

// Path returns the whole path of one that is relative to the folder.
func (f *Folder) Path(name string) string { return filepath.Join(f.Dir, name) }

// InLog returns the path of a file in the log's folder.
func InLog(name string) string { return filepath.Join(aof.Dir, name) }

// LogIsReplaced reports whether there is a log, and dump.rdb has taken its place.
func (f *Folder) LogIsReplaced() bool { return f.Log != nil && f.Dump.covers(f.Log) }

// contenders returns the sources that no other overrides, in order of precedence.
func (f *Folder) contenders() []*Source {
	log := f.Log
	sources := slices.DeleteFunc([]*Source{log, f.Single, f.Dump}, func(s *Source) bool {
		return s == nil || f.Dump.covers(s)
	})
	if !slices.Contains(sources, log) {
		return sources
	}
	return slices.DeleteFunc(sources, func(s *Source) bool { return log.covers(s) || s == f.Dump && log.expects(s) })
}
