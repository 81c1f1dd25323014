// Package check verifies a store's files as opening them would, and copies what is sound.
// It never writes to its input and takes no lock, so the files may be in use.
package check

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/marrow/marrow/internal/aof"
	"github.com/marrow/marrow/internal/recovery"
	"github.com/marrow/marrow/internal/vfs"
)

const (
	manifestSuffix = ".manifest"
	attempts       = 20
)

// A shape is what a path leads to.
type shape uint8

const (
	oneFile shape = iota
	logFolder
	dataFolder
)

// Input is the files that a path leads to, held open and cut off at the size that they had.
type Input struct {
	// Progress is told of the bytes read and exported, perhaps from several goroutines.
	Progress func(bytes int)

	fs      vfs.FS
	shape   shape
	files   map[string]file // by their paths in a data folder, or else one by its name
	guarded []string        // where no copy may go
	open    []vfs.Reader
}

// Open takes an RDB file, an append-only file, a manifest, a manifest's folder or a data folder.
func Open(fsys vfs.FS, path string) (*Input, error) {
	for range attempts {
		in := &Input{Progress: func(int) {}, fs: fsys, files: map[string]file{}, guarded: []string{path}}
		steady, err := in.gather(path)
		if steady && err == nil {
			return in, nil
		}
		if err := errors.Join(err, in.Close()); err != nil {
			return nil, err
		}
	}
	return nil, fmt.Errorf("the files of %q keep being replaced", path)
}

// Size returns the length of all the files.
func (in *Input) Size() (size int64) {
	for _, f := range in.files {
		size += f.size
	}
	return size
}

// Close closes the files.
func (in *Input) Close() (err error) {
	for _, r := range in.open {
		err = errors.Join(err, r.Close())
	}
	return err
}

// gather opens the files, and reports false if their owner replaced some meanwhile.
func (in *Input) gather(path string) (steady bool, err error) {
	info, err := in.fs.Stat(path)
	switch {
	case err != nil:
		return false, err
	case !info.IsDir && strings.HasSuffix(path, manifestSuffix):
		in.shape, in.guarded = logFolder, []string{filepath.Dir(path)}
		return in.gatherLog(filepath.Dir(path), filepath.Base(path))
	case !info.IsDir:
		return true, in.add(filepath.Base(path), path)
	}
	names, err := in.fs.List(path)
	if err != nil {
		return false, err
	}
	has := func(name string) bool { return slices.Contains(names, name) }
	if !has(aof.Dir) && slices.ContainsFunc(names, isOfLog) {
		in.shape = logFolder
		return in.gatherLog(path, "")
	}
	in.shape = dataFolder
	return in.gatherFolder(path, has(aof.Dir))
}

func (in *Input) gatherFolder(dir string, hasLog bool) (steady bool, err error) {
	for _, name := range []string{recovery.DumpName, recovery.SingleName} {
		if err := in.add(name, filepath.Join(dir, name)); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return false, err
		}
	}
	if !hasLog {
		return true, nil
	}
	in.guarded = append(in.guarded, filepath.Join(dir, aof.Dir)) // it may be a link
	steady, err = in.gatherLog(filepath.Join(dir, aof.Dir), "")
	// A manifest says which snapshot it overrides, so the two must be of one moment.
	dump, _ := in.fs.Stat(filepath.Join(dir, recovery.DumpName))
	return steady && dump.ModTime.Equal(in.files[recovery.DumpName].changed), err
}

func isOfLog(name string) bool {
	return strings.HasSuffix(name, manifestSuffix) || strings.HasSuffix(name, ".incr.aof") || isRewritten(name)
}

// isRewritten tells a base that shows one moment from one that is an older, single log.
func isRewritten(name string) bool {
	return strings.HasSuffix(name, ".base.rdb") || strings.HasSuffix(name, ".base.aof")
}

// gatherLog opens the files of a log's folder, or if a manifest is named, those that go with it.
func (in *Input) gatherLog(dir, manifest string) (steady bool, err error) {
	before, err := in.list(dir, manifest)
	if err != nil {
		return false, err
	}
	// Newest first: once an increment has bytes, the one before it has its final size.
	newestFirst := func(a, b string) int { return cmp.Or(len(b)-len(a), strings.Compare(b, a)) }
	for _, name := range slices.SortedFunc(maps.Keys(before), newestFirst) {
		if text := before[name]; text != nil {
			in.files[recovery.InLog(name)] = fileOf(text)
		} else if err := in.add(recovery.InLog(name), filepath.Join(dir, name)); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return false, err
		}
	}
	after, err := in.list(dir, manifest)
	return maps.EqualFunc(before, after, bytes.Equal), err
}

// list returns the names of the files to open, with the text of those that are sound manifests.
func (in *Input) list(dir, manifest string) (map[string][]byte, error) {
	names, err := in.fs.List(dir)
	listing, listed := map[string][]byte{}, map[string]bool{}
	for _, name := range names {
		path := filepath.Join(dir, name)
		if isIrregular(path) {
			continue
		}
		listing[name] = nil
		if name != manifest && (manifest != "" || !strings.HasSuffix(name, manifestSuffix)) {
			continue
		}
		if m := in.readManifest(path); m != nil {
			listing[name] = m.Bytes()
			for _, part := range m.Parts() {
				listed[part.Name] = true
			}
		}
	}
	maps.DeleteFunc(listing, func(name string, _ []byte) bool {
		return !listed[name] && !strings.HasPrefix(name, strings.TrimSuffix(manifest, "manifest"))
	})
	return listing, err
}

// readManifest returns nil after any fault, which is met again when the file is opened or verified.
func (in *Input) readManifest(path string) *aof.Manifest {
	r, err := in.fs.Open(path)
	if err != nil {
		return nil
	}
	defer func() { _ = r.Close() }()
	m, _ := aof.ReadManifest(r)
	return m
}

// isIrregular finds folders, and the likes of pipes, which cannot be read twice and may never open.
func isIrregular(path string) bool {
	info, err := os.Stat(path)
	return err == nil && !info.Mode().IsRegular()
}

func (in *Input) add(name, path string) error {
	if isIrregular(path) {
		return fmt.Errorf("%q is not a regular file", path)
	}
	info, err := in.fs.Stat(path)
	if err != nil {
		return err
	}
	r, err := in.fs.Open(path)
	if err != nil {
		return err
	}
	in.open = append(in.open, r)
	in.files[name] = file{src: counted{r, in}, size: r.Size(), changed: info.ModTime}
	return nil
}

type counted struct {
	vfs.Reader
	in *Input
}

func (c counted) ReadAt(b []byte, offset int64) (int, error) {
	c.in.Progress(len(b))
	return c.Reader.ReadAt(b, offset)
}
