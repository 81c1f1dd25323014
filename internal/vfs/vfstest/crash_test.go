package vfstest

import (
	"io"
	"maps"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/marrow/marrow/internal/vfs"
)

// dirty returns a disk whose file f holds "ab", which is synced, and then "cd".
func dirty(t *testing.T) (*FS, vfs.Writer) {
	f := New()
	f.Put("f", []byte("ab"))
	w, err := f.Append("f")
	require.NoError(t, err)
	put(t, w, "cd")
	return f, w
}

func put(t *testing.T, w io.Writer, text string) {
	_, err := io.WriteString(w, text)
	require.NoError(t, err)
}

// outcomes returns every state that power cuts leave, sorted.
func outcomes(f *FS, damage Damage) []string {
	seen := map[string]bool{}
	for seed := range uint64(200) {
		var files []string
		for path, data := range f.PowerCut(damage, seed).Files() {
			files = append(files, path+"="+string(data))
		}
		slices.Sort(files)
		seen[strings.Join(files, " ")] = true
	}
	return slices.Sorted(maps.Keys(seen))
}

func TestAPowerCutDamagesOnlyUnsyncedBytes(t *testing.T) {
	f, w := dirty(t)
	assert.Equal(t, []string{"f=ab"}, outcomes(f, Lost))
	assert.Equal(t, []string{"f=abcd"}, outcomes(f, Kept))
	assert.Equal(t, []string{"f=ab", "f=abc", "f=abcd"}, outcomes(f, Cut))
	assert.Equal(t, []string{"f=ab\x00\x00", "f=abc\x00", "f=abcd"}, outcomes(f, Zeroed))
	garbled := outcomes(f, Garbled)
	assert.Greater(t, len(garbled), 20)
	for _, state := range garbled {
		assert.Equal(t, "f=ab", state[:len(state)-2])
	}

	require.NoError(t, w.Sync())
	for _, damage := range Damages() {
		assert.Equal(t, []string{"f=abcd"}, outcomes(f, damage))
	}
	require.NoError(t, w.Truncate(1))
	put(t, w, "x")
	assert.Equal(t, []string{"f=a", "f=abcd", "f=ax"}, outcomes(f, Cut))
}

func TestUnsyncedNamesComeInAnyCombination(t *testing.T) {
	f := New()
	f.Put("f", []byte("old"))
	f.Put("g", nil)
	w, err := f.Create("temp")
	require.NoError(t, err)
	put(t, w, "new")
	require.NoError(t, w.Sync())
	assert.ErrorIs(t, f.Rename("temp", "f"), errInUse)
	require.NoError(t, w.Close())
	require.NoError(t, f.Rename("temp", "f"))
	require.NoError(t, f.Remove("g"))

	assert.Equal(t, []string{"f=old g="}, outcomes(f, Lost))
	assert.Equal(t, []string{"f=new", "f=new g=", "f=old", "f=old g=", "f=old g= temp=new", "f=old temp=new"}, outcomes(f, Cut))
	require.NoError(t, f.SyncDir("."))
	assert.Equal(t, []string{"f=new"}, outcomes(f, Cut))
}

func TestAKillKeepsThePageCacheAndFreesLocks(t *testing.T) {
	f, w := dirty(t)
	_, err := f.Lock("f")
	require.NoError(t, err)
	clone := f.Kill()
	put(t, w, "late")
	assert.Equal(t, 2, f.Handles())
	assert.Equal(t, []string{"f=abcd"}, outcomes(clone, Kept))
	assert.Equal(t, []string{"f=ab"}, outcomes(clone, Lost))
	_, err = clone.Lock("f")
	assert.NoError(t, err)
}

func TestFailures(t *testing.T) {
	f, w := dirty(t)
	f.SetHook(FailAt(f.Ops()+1, ErrShortWrite))
	put(t, w, "e")
	n, err := w.Write([]byte("fg"))
	assert.Equal(t, 1, n)
	assert.ErrorIs(t, err, ErrFull)

	f.SetHook(FailAll(Sync, ErrIO))
	assert.ErrorIs(t, w.Sync(), ErrIO)
	f.SetHook(nil)
	put(t, w, "h")
	require.NoError(t, w.Sync())
	assert.Equal(t, "abcdefh", string(f.Files()["f"]))
	assert.Equal(t, []string{"f=ab\x00\x00\x00\x00h"}, outcomes(f, Kept))
}

func TestASlowSyncDoesNotCoverALaterWrite(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f, w := dirty(t)
		f.SetHook(func(op Op) error {
			if op.Kind == Sync {
				time.Sleep(time.Hour)
			}
			return nil
		})
		done := make(chan error)
		go func() { done <- w.Sync() }()
		synctest.Wait()
		put(t, w, "e")
		require.NoError(t, <-done)
		assert.Equal(t, []string{"f=abcd"}, outcomes(f, Lost))
	})
}
