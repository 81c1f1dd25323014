package shell

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strconv"
	"sync/atomic"
	"time"

	"github.com/marrow/marrow/internal/recovery"
	"github.com/marrow/marrow/rdb"
	"github.com/marrow/marrow/store"
)

// LoadOptions shapes [Load].
type LoadOptions struct {
	// Now gives the store the real time, so that whatever has expired since the file was saved is gone.
	Now bool
	// Progress is given the file's size, and returns what is told of the bytes read, perhaps from several goroutines.
	Progress func(size int64) func(bytes int)
}

// Dump is a file's data, in a store that the caller closes.
type Dump struct {
	DB *store.DB
	// Expired counts the keys that were left out because their time had passed.
	Expired int64
	// Rewound is when the file was saved, if the store's clock was set back to then.
	Rewound time.Time
	// Skipped describes what marrow cannot hold.
	Skipped []string
}

// Load reads an RDB file into a new store. If anything in it has a TTL, the store's clock runs
// from when the file was saved: whoever opens an old dump wants to see what is in it.
func Load(ctx context.Context, path string, opts LoadOptions) (*Dump, error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, err
	} else if !info.Mode().IsRegular() {
		return nil, fmt.Errorf("%q is not a regular file", path)
	}
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = f.Close() }() // it was only read
	if info, err = f.Stat(); err != nil {
		return nil, err
	}
	saved, err := savedAt(f, info.ModTime())
	if err != nil {
		return nil, err
	}
	if opts.Now {
		saved = time.Time{}
	}
	return load(ctx, path, counted{f, opts.Progress(info.Size())}, info.Size(), saved)
}

func isRDB(head []byte) bool {
	return bytes.HasPrefix(head, []byte("REDIS0")) || bytes.HasPrefix(head, []byte("VALKEY0"))
}

// savedAt returns the time in a file's header, or else the one given.
func savedAt(f *os.File, modified time.Time) (time.Time, error) {
	head, err := io.ReadAll(io.NewSectionReader(f, 0, 4<<10))
	if err != nil {
		return time.Time{}, err
	} else if !isRDB(head) {
		return time.Time{}, fmt.Errorf("%q is not an RDB file: unpack it if it is compressed, and give a file of commands on standard input", f.Name())
	}
	r := rdb.NewReader(bytes.NewReader(head), rdb.ReadOptions{SkipUnsupported: true})
	_, _ = r.Next() // loading reports any damage
	ctime, _ := r.Aux("ctime")
	if seconds, err := strconv.ParseUint(ctime, 10, 32); err == nil {
		return time.Unix(int64(seconds), 0), nil
	}
	return modified, nil
}

func load(ctx context.Context, name string, src io.ReaderAt, size int64, saved time.Time) (*Dump, error) {
	var behind atomic.Int64
	now := func() time.Time { return time.Now().Add(-time.Duration(behind.Load())) }
	if !saved.IsZero() {
		behind.Store(int64(time.Since(saved)))
	}
	loader, err := recovery.NewLoader(recovery.Options{SkipUnsupported: true, Store: store.Options{Now: now}})
	if err != nil {
		return nil, err
	}
	if _, err := loader.File(ctx, name, src, size); err != nil {
		return nil, errors.Join(err, loader.DB.Close())
	}
	d, loaded := &Dump{DB: loader.DB, Skipped: loader.Skipped}, loader.DB.Stats()
	if behind.Store(0); !saved.IsZero() && hasDeadlines(loaded) {
		d.Rewound = saved
		behind.Store(int64(time.Since(saved)))
	}
	loader.Recovery.Settle()
	d.Expired = loaded.Keys - d.DB.Stats().Keys
	loader.Recovery.Finish(nil)
	return d, nil
}

func hasDeadlines(stats store.Stats) bool {
	for _, db := range stats.Databases {
		if db.VolatileKeys+db.VolatileHashes > 0 {
			return true
		}
	}
	return false
}

type counted struct {
	src  io.ReaderAt
	tell func(bytes int)
}

func (c counted) ReadAt(p []byte, offset int64) (int, error) {
	n, err := c.src.ReadAt(p, offset)
	c.tell(n)
	return n, err
}
