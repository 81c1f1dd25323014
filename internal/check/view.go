package check

import (
	"bytes"
	"io"
	"io/fs"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/marrow/marrow/internal/aof"
	"github.com/marrow/marrow/internal/vfs"
)

// A file is the start of one that is open.
type file struct {
	src     io.ReaderAt
	size    int64
	changed time.Time
}

func fileOf(text []byte) file { return file{src: bytes.NewReader(text), size: int64(len(text))} }

type reader struct{ *io.SectionReader }

func (reader) Close() error { return nil }

func (f file) open() reader { return reader{io.NewSectionReader(f.src, 0, f.size)} }

// A view shows files to recovery as a data folder, at the path "". A repair edits the view.
type view struct {
	vfs.FS // nil: recovery only reads
	files  map[string]file
	latest string // the file that was opened last, and so the one that an error in loading is about
}

func (in *Input) view() *view { return &view{files: maps.Clone(in.files)} }

func (v *view) names() []string { return slices.Sorted(maps.Keys(v.files)) }

func (v *view) List(dir string) (names []string, err error) {
	for _, path := range v.names() {
		if dir == "" {
			top, _, _ := strings.Cut(path, string(filepath.Separator))
			names = append(names, top)
		} else if filepath.Dir(path) == dir {
			names = append(names, filepath.Base(path))
		}
	}
	if dir == aof.Dir && names == nil {
		return nil, missing(dir)
	}
	return slices.Compact(names), nil
}

func (v *view) Stat(path string) (vfs.Info, error) {
	f, ok := v.files[path]
	if !ok {
		return vfs.Info{}, missing(path)
	}
	return vfs.Info{Size: f.size, ModTime: f.changed}, nil
}

func (v *view) Open(path string) (vfs.Reader, error) {
	f, ok := v.files[path]
	if !ok {
		return nil, missing(path)
	}
	v.latest = path
	return f.open(), nil
}

func missing(path string) error { return &fs.PathError{Op: "open", Path: path, Err: fs.ErrNotExist} }
