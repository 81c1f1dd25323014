// Package vfstest is a [vfs.FS] in memory that can be slow, fail and lose power. Only tests import it.
//
// Like Windows, it refuses to rename, replace or remove a file that is open. It starts no goroutine
// and holds no lock while a hook runs, so it works inside testing/synctest.
package vfstest

import (
	"errors"
	"io"
	"io/fs"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/marrow/marrow/internal/vfs"
)

var (
	errIsDir    = errors.New("is a directory")
	errNotDir   = errors.New("not a directory")
	errNotEmpty = errors.New("directory not empty")
	errInUse    = errors.New("the file is open, which Windows does not allow")
)

// FS is a disk and its page cache.
type FS struct {
	mu      sync.Mutex
	names   map[string]*node
	durable map[string]*node
	pending []change // what takes durable to names, oldest first
	hook    Hook
	ops     int
	handles int
}

var _ vfs.FS = (*FS)(nil)

// New returns an empty file system.
func New() *FS { return &FS{names: map[string]*node{}, durable: map[string]*node{}} }

func isRoot(path string) bool { return filepath.Dir(path) == path }

func (f *FS) find(path string, dir bool) (*node, error) {
	n := f.names[path]
	if isRoot(path) {
		n = &node{dir: true}
	}
	switch {
	case n == nil:
		return nil, fs.ErrNotExist
	case n.dir && !dir:
		return nil, errIsDir
	case !n.dir && dir:
		return nil, errNotDir
	}
	return n, nil
}

func (f *FS) findOrCreate(path string) (*node, error) {
	if f.names[path] != nil {
		return f.find(path, false)
	}
	if _, err := f.find(filepath.Dir(path), true); err != nil {
		return nil, err
	}
	n := &node{modified: time.Now()}
	f.change(change{to: path, node: n})
	return n, nil
}

func (f *FS) children(dir string) (names []string) {
	for path := range f.names {
		if filepath.Dir(path) == dir {
			names = append(names, filepath.Base(path))
		}
	}
	slices.Sort(names)
	return names
}

// MkdirAll implements [vfs.FS].
func (f *FS) MkdirAll(dir string) error { return f.do(Mkdir, dir, f.mkdirAll) }

func (f *FS) mkdirAll(dir string) error {
	if _, err := f.find(dir, true); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if err := f.mkdirAll(filepath.Dir(dir)); err != nil {
		return err
	}
	f.change(change{to: dir, node: &node{dir: true, modified: time.Now()}})
	f.syncDir(filepath.Dir(dir))
	return nil
}

// List implements [vfs.FS].
func (f *FS) List(dir string) (names []string, err error) {
	err = f.do(List, dir, func(dir string) error {
		_, err := f.find(dir, true)
		names = f.children(dir)
		return err
	})
	return names, err
}

// Stat implements [vfs.FS].
func (f *FS) Stat(path string) (info vfs.Info, err error) {
	err = f.do(Stat, path, func(path string) error {
		n, err := f.find(path, f.names[path] == nil || f.names[path].dir)
		if err == nil {
			info = vfs.Info{Size: int64(len(n.data)), ModTime: n.modified, IsDir: n.dir}
		}
		return err
	})
	return info, err
}

// Open implements [vfs.FS].
func (f *FS) Open(path string) (r vfs.Reader, err error) {
	err = f.do(Open, path, func(path string) error {
		n, err := f.find(path, false)
		if err == nil {
			r = &reader{handle: f.handle(path, n), size: int64(len(n.data))}
		}
		return err
	})
	return r, err
}

// Create implements [vfs.FS].
func (f *FS) Create(path string) (w vfs.Writer, err error) {
	err = f.do(Create, path, func(path string) error {
		n, err := f.findOrCreate(path)
		if err == nil {
			n.truncate(0)
			w = writer{f.handle(path, n)}
		}
		return err
	})
	return w, err
}

// Append implements [vfs.FS].
func (f *FS) Append(path string) (w vfs.Writer, err error) {
	err = f.do(Append, path, func(path string) error {
		n, err := f.find(path, false)
		if err == nil {
			w = writer{f.handle(path, n)}
		}
		return err
	})
	return w, err
}

// Rename implements [vfs.FS]. Its [Op] has the new path.
func (f *FS) Rename(from, to string) error {
	return f.do(Rename, to, func(to string) error {
		from = filepath.Clean(from)
		n := f.names[from]
		if n == nil {
			return fs.ErrNotExist
		}
		if _, err := f.find(filepath.Dir(to), true); err != nil {
			return err
		}
		switch old := f.names[to]; {
		case old != nil && old.dir:
			return errIsDir
		case old != nil && n.dir:
			return errNotDir
		case n.handles > 0 || old != nil && old.handles > 0:
			return errInUse
		case n.dir || filepath.Dir(from) == filepath.Dir(to):
			f.change(change{from: from, to: to, node: n})
		default:
			f.change(change{to: to, node: n})
			f.change(change{from: from, node: n})
		}
		return nil
	})
}

// Remove implements [vfs.FS].
func (f *FS) Remove(path string) error {
	return f.do(Remove, path, func(path string) error {
		switch n := f.names[path]; {
		case n == nil:
			return fs.ErrNotExist
		case n.handles > 0:
			return errInUse
		case len(f.children(path)) > 0:
			return errNotEmpty
		default:
			f.change(change{from: path, node: n})
			return nil
		}
	})
}

// SyncDir implements [vfs.FS].
func (f *FS) SyncDir(dir string) error {
	return f.do(SyncDir, dir, func(dir string) error {
		_, err := f.find(dir, true)
		f.syncDir(dir)
		return err
	})
}

// Lock implements [vfs.FS].
func (f *FS) Lock(path string) (lock io.Closer, err error) {
	err = f.do(Lock, path, func(path string) error {
		n, err := f.findOrCreate(path)
		switch {
		case err != nil:
			return err
		case n.locker != nil && !n.locker.closed:
			return vfs.ErrLocked
		}
		n.locker = f.handle(path, n)
		lock = n.locker
		return nil
	})
	return lock, err
}
