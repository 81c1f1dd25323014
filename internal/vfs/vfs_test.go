package vfs_test

import (
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/marrow/marrow/internal/vfs"
	"github.com/marrow/marrow/internal/vfs/vfstest"
)

// onBoth holds the fake to what the operating system does.
func onBoth(t *testing.T, test func(t *testing.T, fsys vfs.FS, dir string)) {
	for name, fsys := range map[string]vfs.FS{"os": vfs.OS{}, "fake": vfstest.New()} {
		t.Run(name, func(t *testing.T) {
			dir := filepath.Join(t.TempDir(), "a", "b")
			require.NoError(t, fsys.MkdirAll(dir))
			require.NoError(t, fsys.MkdirAll(dir))
			test(t, fsys, dir)
		})
	}
}

func write(t *testing.T, open func(string) (vfs.Writer, error), path, text string) {
	w, err := open(path)
	require.NoError(t, err)
	_, err = io.WriteString(w, text)
	require.NoError(t, err)
	require.NoError(t, w.Sync())
	require.NoError(t, w.Close())
	require.Error(t, w.Sync())
}

func read(t *testing.T, fsys vfs.FS, path string) string {
	data, err := vfs.ReadFile(fsys, path)
	require.NoError(t, err)
	return string(data)
}

func TestWritesGoToTheEnd(t *testing.T) {
	onBoth(t, func(t *testing.T, fsys vfs.FS, dir string) {
		path := filepath.Join(dir, "f")
		write(t, fsys.Create, path, "replaced")
		write(t, fsys.Create, path, "one")
		write(t, fsys.Append, path, " two")
		assert.Equal(t, "one two", read(t, fsys, path))

		write(t, func(path string) (vfs.Writer, error) {
			w, err := fsys.Append(path)
			require.NoError(t, err)
			return w, w.Truncate(2)
		}, path, "ly")
		assert.Equal(t, "only", read(t, fsys, path))

		r, err := fsys.Open(path)
		require.NoError(t, err)
		tail := make([]byte, 3)
		n, err := r.ReadAt(tail, r.Size()-2)
		assert.Equal(t, io.EOF, err)
		assert.Equal(t, "ly", string(tail[:n]))
		require.NoError(t, r.Close())
	})
}

func TestNames(t *testing.T) {
	onBoth(t, func(t *testing.T, fsys vfs.FS, dir string) {
		for _, name := range []string{"d", "c", "b", "a"} {
			write(t, fsys.Create, filepath.Join(dir, name), name)
		}
		require.NoError(t, fsys.Rename(filepath.Join(dir, "a"), filepath.Join(dir, "d")))
		require.NoError(t, fsys.Remove(filepath.Join(dir, "c")))
		require.NoError(t, fsys.SyncDir(dir))
		names, err := fsys.List(dir)
		require.NoError(t, err)
		assert.Equal(t, []string{"b", "d"}, names)
		assert.Equal(t, "a", read(t, fsys, filepath.Join(dir, "d")))

		file, err := fsys.Stat(filepath.Join(dir, "d"))
		require.NoError(t, err)
		assert.Equal(t, vfs.Info{Size: 1, ModTime: file.ModTime}, file)
		folder, err := fsys.Stat(dir)
		require.NoError(t, err)
		assert.True(t, folder.IsDir)
		assert.Error(t, fsys.Remove(dir))
		assert.Error(t, fsys.MkdirAll(filepath.Join(dir, "d")))
	})
}

func TestAFolderMovesWithItsFiles(t *testing.T) {
	onBoth(t, func(t *testing.T, fsys vfs.FS, dir string) {
		write(t, fsys.Create, filepath.Join(dir, "f"), "text")
		require.NoError(t, fsys.Rename(dir, dir+"2"))
		assert.Equal(t, "text", read(t, fsys, filepath.Join(dir+"2", "f")))
		assert.ErrorIs(t, failure(fsys.Stat(filepath.Join(dir, "f"))), fs.ErrNotExist)
	})
}

func failure[T any](_ T, err error) error { return err }

func TestMissingPaths(t *testing.T) {
	onBoth(t, func(t *testing.T, fsys vfs.FS, dir string) {
		path := filepath.Join(dir, "missing", "f")
		for _, err := range []error{
			failure(fsys.List(path)), failure(fsys.Stat(path)), failure(fsys.Open(path)), failure(fsys.Create(path)),
			failure(fsys.Append(path)), failure(fsys.Lock(path)), fsys.Remove(path), fsys.Rename(path, path+"2"),
		} {
			assert.ErrorIs(t, err, fs.ErrNotExist)
			assert.ErrorContains(t, err, path)
		}
	})
}

func TestALockHasOneOwner(t *testing.T) {
	onBoth(t, func(t *testing.T, fsys vfs.FS, dir string) {
		path := filepath.Join(dir, "lock")
		for range 2 {
			lock, err := fsys.Lock(path)
			require.NoError(t, err)
			assert.ErrorIs(t, failure(fsys.Lock(path)), vfs.ErrLocked)
			require.NoError(t, lock.Close())
		}
	})
}

func TestWhatIsCreatedIsPrivate(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("Windows has no modes")
	}
	dir := filepath.Join(t.TempDir(), "a")
	require.NoError(t, vfs.OS{}.MkdirAll(dir))
	write(t, vfs.OS{}.Create, filepath.Join(dir, "file"), "")
	lock, err := vfs.OS{}.Lock(filepath.Join(dir, "lock"))
	require.NoError(t, err)
	require.NoError(t, lock.Close())
	for name, mode := range map[string]fs.FileMode{".": 0o700, "file": 0o600, "lock": 0o600} {
		info, err := os.Stat(filepath.Join(dir, name))
		require.NoError(t, err)
		assert.Equal(t, mode, info.Mode().Perm(), name)
	}
}
