package main

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"github.com/marrow/marrow/store/persist"
)

func TestCheckAFolderThatIsInUse(t *testing.T) {
	dir := t.TempDir()
	db, err := persist.Open(dir, persist.Options{Fsync: persist.No})
	require.NoError(t, err)
	defer func() { assert.NoError(t, db.Close()) }()

	var owner errgroup.Group
	done := make(chan struct{})
	owner.Go(func() error {
		defer close(done)
		for i := range 1000 {
			_, err := db.RPush("list", "item")
			if err == nil && i%100 == 0 {
				err = []func() error{db.Rewrite, db.Save}[i/100%2]()
			}
			if err != nil {
				return err
			}
		}
		return nil
	})
	for running := true; running; {
		select {
		case <-done:
			running = false
		default:
		}
		checks(t, 0, dir)
	}
	require.NoError(t, owner.Wait())
}

func TestAStoreGoesOnFromARepairedCopy(t *testing.T) {
	use := func(dir string, push ...string) []string {
		db, err := persist.Open(dir, persist.Options{})
		require.NoError(t, err)
		defer func() { require.NoError(t, db.Close()) }()
		for _, item := range push {
			_, err := db.RPush("list", item)
			require.NoError(t, err)
			if item == "saved" {
				require.NoError(t, db.Rewrite())
			}
		}
		items, err := db.LRange("list", 0, -1)
		require.NoError(t, err)
		return items
	}
	dir := t.TempDir()
	use(dir, "saved", "logged", "broken", "later")
	files := readTree(t, dir)
	for name, text := range files {
		files[name] = strings.Replace(text, "broken", "BROKEN", 1)
	}
	dir, dest := files.write(t), filepath.Join(t.TempDir(), "copy")
	_, err := persist.Open(dir, persist.Options{})
	require.Error(t, err)

	assert.Contains(t, checks(t, 0, dir, "--repair", dest), "left out")
	use(dest, "new")
	assert.Equal(t, "[saved logged new]", fmt.Sprint(use(dest)))
}
