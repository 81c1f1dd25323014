package aof

import (
	"cmp"
	"context"
	"errors"
	"io"
	"sync"
	"sync/atomic"

	"github.com/marrow/marrow/internal/bell"
	"github.com/marrow/marrow/internal/bridge"
)

var (
	// ErrClosed is the error of a log that has been closed.
	ErrClosed = errors.New("the log is closed")
	// ErrSync is wrapped by the error of a failed fsync. The file's last bytes may then be
	// readable, and yet never reach the disk.
	ErrSync = errors.New("sync the log")
)

// Fsync says when a log is synced.
type Fsync uint8

// The modes of Redis's appendfsync.
const (
	Always Fsync = iota
	EverySecond
	No
)

func (f Fsync) String() string { return [...]string{"always", "everysec", "no"}[f] }

// File is what a log appends to. Sync may run during a Write.
type File interface {
	io.WriteCloser
	Sync() error
	Truncate(size int64) error
}

// Stats counts a log's bytes and calls.
type Stats struct {
	// Size is the length that the latest file has, or will have once the backlog is written.
	Size int64
	// Appended is the bytes that this Log has added, over all files.
	Appended int64
	// Backlog is those that have yet to be written.
	Backlog       int64
	Writes, Syncs int64
}

const noDB = -1

// A Log appends units to a series of files. Writers share its system calls: one of those who
// wait leads, and writes for all. Its first failure is final.
//
// A position counts the bytes appended, and one for each switch of files.
type Log struct {
	mode    atomic.Uint32
	failure atomic.Pointer[error]
	written atomic.Uint64
	synced  atomic.Uint64
	// backlogged is set while the queue is long enough for Pace to act.
	backlogged atomic.Bool
	_          [64]byte // every writer reads the above, and writes the below

	mu       sync.Mutex
	appended bridge.Position
	queue    queue
	db       int // selected at the end of the queue
	salt     uint32
	stats    Stats
	traffic  traffic
	watched  bool   // by writeLate
	prefix   []byte // scratch for a SELECT

	file      File            // changes only under a leader, and while no fsync runs; nil once closed
	origin    int64           // what turns a position into an offset in file
	lax       bridge.Position // units up to here may have been acknowledged without an fsync
	writing   bool
	syncing   bool
	syncErr   error
	syncEnded chan struct{} // closed and replaced after each fsync, and at the failure

	failed, stop    chan struct{}
	appends         bell.Bell // wakes writeLate
	dirty, requests bell.Bell // wake syncLate
	workers         sync.WaitGroup
	close           func() error
}

var _ bridge.Journal = (*Log)(nil)

// NewLog appends to f, which is synced and ends at end.Offset. The log closes f.
func NewLog(f File, end End, mode Fsync) *Log {
	l := &Log{
		file: f, origin: end.Offset, db: noDB, salt: cmp.Or(end.salt, newSalt()), stats: Stats{Size: end.Offset},
		syncEnded: make(chan struct{}), failed: make(chan struct{}), stop: make(chan struct{}),
		appends: bell.New(), dirty: bell.New(), requests: bell.New(),
	}
	l.close = sync.OnceValue(l.shutDown)
	l.SetMode(mode)
	l.workers.Go(l.writeLate)
	l.workers.Go(l.syncLate)
	return l
}

// Wait implements [bridge.Journal].
func (l *Log) Wait(p bridge.Position) error { return l.await(p, l.Mode() == Always) }

// Pace implements [bridge.Journal].
func (l *Log) Pace() {
	if l.backlogged.Load() {
		_ = l.await(l.Position(), false) // the writer's Wait reports it
	}
}

// Sync returns once all units up to a position are synced, in any mode. It fails on a log that has.
func (l *Log) Sync(ctx context.Context, p bridge.Position) error {
	if err := l.Err(); err != nil {
		return err
	}
	for {
		l.mu.Lock()
		done, err, ended := l.Synced() >= min(p, l.appended), l.Err(), l.syncEnded
		l.mu.Unlock()
		if done {
			return nil
		}
		if err != nil {
			return err
		}
		l.requests.Ring()
		select {
		case <-ended:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

// Err implements [bridge.Journal].
func (l *Log) Err() error {
	if err := l.failure.Load(); err != nil {
		return *err
	}
	return nil
}

// Failed returns a channel that is closed once [Log.Err] is not nil, as it is after Close.
func (l *Log) Failed() <-chan struct{} { return l.failed }

// Position returns where the last unit ends.
func (l *Log) Position() bridge.Position {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.appended
}

// Synced returns the position up to which units survive a power cut.
func (l *Log) Synced() bridge.Position { return bridge.Position(l.synced.Load()) }

// Mode returns the mode of later waits.
func (l *Log) Mode() Fsync { return Fsync(l.mode.Load()) }

// SetMode changes the mode of later waits.
func (l *Log) SetMode(mode Fsync) {
	l.mu.Lock()
	if Fsync(l.mode.Swap(uint32(mode))) != Always {
		l.lax = l.appended
	}
	l.release() // what is unsynced may now be due
}

// Stats returns the log's counts.
func (l *Log) Stats() Stats {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.stats
}
