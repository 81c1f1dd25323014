package check

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"time"

	"github.com/marrow/marrow/internal/bridge"
	"github.com/marrow/marrow/rdb"
)

// Destination returns the full path for a copy. It refuses one that exists or lies inside the input.
func (in *Input) Destination(dest string) (string, error) {
	full, err := filepath.Abs(dest)
	if err != nil {
		return "", err
	}
	if _, err := os.Lstat(full); err == nil {
		return "", fmt.Errorf("%q exists: a copy goes only to a new path", dest)
	} else if !errors.Is(err, fs.ErrNotExist) {
		return "", err
	}
	parent, err := filepath.EvalSymlinks(filepath.Dir(full))
	if err != nil {
		return "", err
	}
	for _, path := range in.guarded {
		if guarded, err := os.Stat(path); err == nil && isWithin(parent, guarded) {
			return "", fmt.Errorf("%q is inside %q, which is never changed", dest, path)
		}
	}
	return filepath.Join(parent, filepath.Base(full)), nil
}

func isWithin(dir string, outer fs.FileInfo) bool {
	if info, err := os.Stat(dir); err == nil && os.SameFile(info, outer) {
		return true
	}
	return filepath.Dir(dir) != dir && isWithin(filepath.Dir(dir), outer)
}

// publish builds a file or folder aside and then moves it, since half a log would pass for a whole one.
func (in *Input) publish(dest string, build func(path string) error) (err error) {
	aside, err := os.MkdirTemp(filepath.Dir(dest), ".marrow-check-")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(aside)) }()
	path := filepath.Join(aside, "copy")
	if err := build(path); err != nil {
		return err
	}
	if _, err := in.Destination(dest); err != nil { // it may have appeared meanwhile
		return err
	}
	if err := in.fs.Rename(path, dest); err != nil {
		return err
	}
	return in.fs.SyncDir(filepath.Dir(dest))
}

func (in *Input) create(path string, fill func(io.Writer) error) error {
	if err := in.fs.MkdirAll(filepath.Dir(path)); err != nil {
		return err
	}
	w, err := in.fs.Create(path)
	if err != nil {
		return err
	}
	if err = fill(w); err == nil {
		err = w.Sync()
	}
	return errors.Join(err, w.Close(), in.fs.SyncDir(filepath.Dir(path)))
}

func (in *Input) copy(v *view, dest string) error {
	return in.publish(dest, func(path string) error {
		for name, f := range v.files {
			within := [...]string{oneFile: "", logFolder: filepath.Base(name), dataFolder: name}[in.shape]
			err := in.create(filepath.Join(path, within), func(w io.Writer) error {
				_, err := io.CopyN(w, f.open(), f.size)
				return err
			})
			if err != nil {
				return err
			}
		}
		return nil
	})
}

// Export writes data as a new RDB file. A version other than zero means that the file is for
// Redis or Valkey, which cannot load marrow's filters: their keys are left out, and returned.
func (in *Input) Export(ctx context.Context, d *Data, dest string, version rdb.Version) (omitted []string, err error) {
	if dest, err = in.Destination(dest); err != nil {
		return nil, err
	}
	opts := rdb.WriteOptions{Version: version, Aux: map[string]string{"ctime": strconv.FormatInt(time.Now().Unix(), 10)}}
	if version != 0 {
		opts.Filters = rdb.OmitFilters
	}
	err = in.publish(dest, func(path string) error {
		return in.create(path, func(dst io.Writer) error {
			w, err := rdb.NewWriter(progressWriter{dst, in}, opts)
			if err != nil {
				return err
			}
			if err := bridge.Snapshot(ctx, d.DB, w, func(int64) {}); err != nil {
				return err
			}
			omitted = w.Omitted()
			return w.Close()
		})
	})
	return omitted, err
}

type progressWriter struct {
	io.Writer
	in *Input
}

func (w progressWriter) Write(b []byte) (int, error) {
	w.in.Progress(len(b))
	return w.Writer.Write(b)
}
