package persist

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path/filepath"

	"golang.org/x/sync/errgroup"

	"github.com/marrow/marrow/internal/recovery"
	"github.com/marrow/marrow/internal/vfs"
)

// replace gives a file new contents in one step. After an error it has the old ones, unless that is [inDoubt].
func (f *folder) replace(name string, write func(io.Writer) error) error {
	if _, err := f.writeAside(name, write); err != nil {
		return err
	}
	return f.install(name)
}

// writeAside writes and syncs the file that [folder.install] will rename. It leaves nothing after an error.
func (f *folder) writeAside(name string, write func(io.Writer) error) (size int64, err error) {
	file, err := f.FS.Create(f.Path(name + recovery.TempSuffix))
	if err != nil {
		return 0, err
	}
	w := &pacedWriter{file: file}
	w.syncs.SetLimit(1)
	if err = errors.Join(write(w), w.syncs.Wait()); err == nil {
		err = file.Sync()
	}
	if err = errors.Join(err, file.Close()); err != nil {
		f.discard(name)
	}
	return w.size, err
}

func (f *folder) install(name string) error {
	if err := f.FS.Rename(f.Path(name+recovery.TempSuffix), f.Path(name)); err != nil {
		f.discard(name)
		return err
	}
	if err := f.FS.SyncDir(filepath.Dir(f.Path(name))); err != nil {
		return doubt{err}
	}
	return nil
}

// discard removes what was written aside. If it cannot, the next Open will.
func (f *folder) discard(name string) { _ = f.remove(name + recovery.TempSuffix) }

func (f *folder) remove(name string) error {
	if err := f.FS.Remove(f.Path(name)); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

// doubt is the failure of a change that has been made, but that a power cut may undo.
type doubt struct{ error }

func (d doubt) Unwrap() error { return d.error }

func inDoubt(err error) bool {
	_, ok := errors.AsType[doubt](err)
	return ok
}

// keep copies the end of a file to a new name in the folder that starts with prefix, and returns that name.
func (f *folder) keep(name string, from int64, prefix string) (string, error) {
	src, err := f.FS.Open(f.Path(name))
	if err != nil {
		return "", err
	}
	defer src.Close() //nolint:errcheck // it was only read
	for n := 1; ; n++ {
		copied := fmt.Sprintf("%s-%d", prefix, n)
		if _, err := f.FS.Stat(f.Path(copied)); err == nil {
			continue
		} else if !errors.Is(err, fs.ErrNotExist) {
			return "", err
		}
		return copied, f.replace(copied, func(w io.Writer) error {
			_, err := io.Copy(w, io.NewSectionReader(src, from, src.Size()-from))
			return err
		})
	}
}

// syncEvery keeps a large file from building up so many dirty pages that the log's fsyncs queue behind them.
const syncEvery = 8 << 20

// pacedWriter syncs a file as it grows, while the next bytes are written.
type pacedWriter struct {
	file         vfs.Writer
	size, synced int64
	syncs        errgroup.Group
}

func (w *pacedWriter) Write(p []byte) (int, error) {
	n, err := w.file.Write(p)
	if w.size += int64(n); w.size-w.synced >= syncEvery {
		w.synced = w.size
		w.syncs.Go(w.file.Sync)
	}
	return n, err
}
