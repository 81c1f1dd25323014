package recovery

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"

	"github.com/marrow/marrow/internal/aof"
	"github.com/marrow/marrow/internal/bridge"
	"github.com/marrow/marrow/rdb"
	"github.com/marrow/marrow/store"
)

// Options says what to load into, and how strictly.
type Options struct {
	Store           store.Options
	SkipUnsupported bool
}

// Loader applies files to a new store, in which nothing expires or is evicted meanwhile.
type Loader struct {
	DB       *store.DB
	Recovery bridge.Recovery
	// Commands counts those that were replayed, without SELECT.
	Commands int64
	// Units counts what those came in, and PlainUnits the ones without a checksum.
	Units, PlainUnits int64
	// Skipped describes what marrow cannot hold, once for each key or command.
	Skipped []string

	opts    Options
	skipped map[string]bool
	absent  Absent

	// within bounds a snapshot as it is loaded, which frees the keys that are counted here.
	within           bridge.Need
	expired, evicted int64
}

// NewLoader opens the store, which the caller closes.
func NewLoader(opts Options) (*Loader, error) {
	db, err := store.Open(opts.Store)
	if err != nil {
		return nil, err
	}
	return &Loader{DB: db, Recovery: bridge.Recover(db), opts: opts, skipped: map[string]bool{}}, nil
}

// File applies an RDB file, a log, or a log that starts with an RDB. The name is for errors,
// and if it ends in ".rdb" the file must be one.
func (l *Loader) File(ctx context.Context, name string, src io.ReaderAt, size int64) (aof.End, error) {
	src = cancellable{ctx, src}
	snapshot, err := aof.HasPreamble(src)
	if err != nil {
		return aof.End{}, err
	}
	var from int64
	if isRDB := filepath.Ext(name) == ".rdb"; snapshot || isRDB {
		if from, err = l.snapshot(src, size); err != nil {
			return aof.End{}, fromRDB(name, err)
		}
		if isRDB && filepath.Base(name) == DumpName { // Redis ignores what follows its checksum
			return aof.End{Offset: size}, nil
		}
	}
	return l.replay(ctx, name, aof.NewReader(name, src, from, size), size)
}

func (l *Loader) snapshot(src io.ReaderAt, size int64) (end int64, err error) {
	r := newRDBReader(src, size, rdb.ReadOptions{Encodings: new(l.DB.Options().Encodings), SkipUnsupported: l.opts.SkipUnsupported})
	if l.within == (bridge.Need{}) {
		err = l.Recovery.Load(r, size)
	} else {
		l.expired, l.evicted, err = l.Recovery.LoadWithin(r, size, l.within)
	}
	if need, ok := errors.AsType[bridge.ExcessError](err); ok {
		return 0, tooLarge(fmt.Sprintf("the first %d%% of it", r.Offset()*100/size), bridge.Need(need), limitsIn(l.opts.Store))
	} else if err != nil {
		return 0, err
	}
	for _, item := range r.Skipped() {
		l.skip(l.absent.Note(item))
	}
	return r.Offset(), nil
}

func newRDBReader(src io.ReaderAt, size int64, opts rdb.ReadOptions) *rdb.Reader {
	return rdb.NewReader(bufio.NewReaderSize(io.NewSectionReader(src, 0, size), 64<<10), opts)
}

func (l *Loader) skip(what string) {
	if !l.skipped[what] {
		l.skipped[what], l.Skipped = true, append(l.Skipped, what)
	}
}

// cancellable fails the reads of a load that is no longer wanted.
type cancellable struct {
	ctx context.Context
	src io.ReaderAt
}

func (c cancellable) ReadAt(p []byte, offset int64) (int, error) {
	if err := c.ctx.Err(); err != nil {
		return 0, err
	}
	return c.src.ReadAt(p, offset)
}
