package shell

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"sync/atomic"
	"time"

	"github.com/marrow/marrow/internal/recovery"
	"github.com/marrow/marrow/object"
	"github.com/marrow/marrow/store"
)

// LoadOptions shapes [Load].
type LoadOptions struct {
	// Now gives the store the real time, so that whatever has expired since the file was saved is gone.
	Now bool
	// Encodings are the store's.
	Encodings object.Config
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
	// Guessed means that the file does not say when that was, so Rewound is a time before every deadline in it.
	Guessed bool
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
	head := make([]byte, len("VALKEY0"))
	if _, err := f.ReadAt(head, 0); err != nil && !errors.Is(err, io.EOF) {
		return nil, err
	} else if !isRDB(head) {
		return nil, fmt.Errorf("%q is not an RDB file: unpack it if it is compressed, and give a file of commands on standard input", path)
	}
	saved, guessed := time.Time{}, false
	if !opts.Now {
		saved, guessed = savedAt(f, info.ModTime())
	}
	d, err := load(ctx, path, counted{f, opts.Progress(info.Size())}, info.Size(), saved, opts.Encodings)
	if err == nil {
		d.Guessed = guessed
	}
	return d, err
}

func isRDB(head []byte) bool {
	return bytes.HasPrefix(head, []byte("REDIS0")) || bytes.HasPrefix(head, []byte("VALKEY0"))
}

func load(ctx context.Context, name string, src io.ReaderAt, size int64, saved time.Time, cfg object.Config) (*Dump, error) {
	var behind atomic.Int64
	now := func() time.Time { return time.Now().Add(-time.Duration(behind.Load())) }
	if !saved.IsZero() {
		behind.Store(int64(time.Since(saved)))
	}
	loader, err := recovery.NewLoader(recovery.Options{SkipUnsupported: true, Store: store.Options{Now: now, Encodings: cfg}})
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
