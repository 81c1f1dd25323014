package aof

import (
	"fmt"
	"io"
)

// The methods here are called with the mutex, and let go of it for their I/O.

// flush writes what the leader has taken.
func (l *Log) flush(chunks []chunk, buf []byte) {
	if l.backlogged.Load() {
		l.backlogged.Store(false)
	}
	for _, c := range chunks {
		switch {
		case c.next == nil:
			l.write(c.data)
		case !l.switchTo(c):
			l.queue.chunks = append(l.queue.chunks, c) // for Close to close
		}
	}
	l.write(buf)
	l.queue.spare = buf
}

func (l *Log) write(data []byte) {
	if len(data) == 0 || l.Err() != nil {
		return
	}
	l.writing = true
	l.mu.Unlock()
	n, err := l.file.Write(data)
	l.mu.Lock()
	if l.writing = false; l.syncErr != nil {
		l.retract()
		return
	}
	if err == nil && n < len(data) {
		err = io.ErrShortWrite
	}
	if err != nil {
		l.fail(fmt.Errorf("write the log: %w", err))
		return
	}
	l.stats.Writes++
	l.stats.Backlog -= int64(n)
	l.written.Add(uint64(n))
}

// switchTo reports whether the log now writes to the chunk's file.
func (l *Log) switchTo(c chunk) bool {
	if l.fsync(); l.Err() != nil {
		return false
	}
	old := l.file
	l.file, l.origin = c.next, -int64(c.at)
	l.mu.Unlock()
	err := old.Close()
	l.mu.Lock()
	if err != nil {
		l.fail(fmt.Errorf("close the log: %w", err))
		return true
	}
	l.written.Store(uint64(c.at))
	l.synced.Store(uint64(c.at))
	l.announce()
	return true
}

// fsync syncs all that is written. It works after a failed write, for the sake of the units before
// that, but never after a failed fsync: the system may have dropped the pages, and would say nothing.
func (l *Log) fsync() {
	for l.syncing {
		ended := l.syncEnded
		l.mu.Unlock()
		<-ended
		l.mu.Lock()
	}
	file, target := l.file, l.written.Load()
	if l.syncErr != nil || l.synced.Load() >= target {
		return
	}
	l.syncing = true
	l.mu.Unlock()
	err := file.Sync()
	l.mu.Lock()
	if err != nil {
		l.syncErr = fmt.Errorf("%w: %w", ErrSync, err)
		l.fail(l.syncErr)
		l.retract()
	} else {
		l.stats.Syncs++
		l.synced.Store(target)
	}
	l.syncing = false
	l.announce()
}

// retract cuts off what a failed fsync has left in doubt, unless some of it was acknowledged.
// Otherwise the next process could read it from the page cache, and append after a hole on the disk.
func (l *Log) retract() {
	if l.writing || l.Mode() != Always || l.Synced() < l.lax {
		return
	}
	l.written.Store(l.synced.Load())
	l.mu.Unlock()
	_ = l.file.Truncate(l.origin + int64(l.Synced())) // the disk is failing, which is known
	l.mu.Lock()
}

// announce wakes those who wait for an fsync to end.
func (l *Log) announce() {
	close(l.syncEnded)
	l.syncEnded = make(chan struct{})
}

func (l *Log) fail(cause error) {
	if l.Err() == nil {
		l.failure.Store(&cause)
		close(l.failed)
		l.traffic.flying.wake()
		l.traffic.boarding.wake()
		l.announce()
	}
}
