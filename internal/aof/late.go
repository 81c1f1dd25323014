package aof

import (
	"time"

	"github.com/marrow/marrow/internal/bridge"
)

const (
	writeDelay = 10 * time.Millisecond
	syncDelay  = time.Second
)

// writeLate writes the units that nobody waits for. It sleeps without a timer while the log is idle.
func (l *Log) writeLate() {
	for {
		select {
		case <-l.stop:
			return
		case <-l.appends:
		}
		l.watch()
	}
}

// watch runs until a tick finds nothing new.
func (l *Log) watch() {
	ticker := time.NewTicker(writeDelay)
	defer ticker.Stop()
	for seen, busy := l.Position(), true; busy; {
		l.dirty.Ring()
		select {
		case <-l.stop:
			return
		case <-ticker.C:
		}
		_ = l.await(seen, false) // Err has it
		seen, busy = l.tick(seen)
	}
}

func (l *Log) tick(seen bridge.Position) (now bridge.Position, busy bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.appended-seen < idleBuffer {
		l.queue.shrink()
	}
	l.watched = l.appended > seen
	return l.appended, l.watched
}

// syncLate syncs on request, and a second after a unit was appended unless the mode is No.
// It is apart from writeLate so that a slow fsync holds up no write.
func (l *Log) syncLate() {
	var due <-chan time.Time
	for dirty := l.dirty; ; {
		select {
		case <-l.stop:
			return
		case <-dirty:
			dirty, due = nil, time.After(syncDelay)
		case <-due:
			dirty, due = l.dirty, nil
			if l.Mode() != No {
				l.syncAll()
			}
		case <-l.requests:
			l.syncAll()
		}
	}
}

func (l *Log) syncAll() {
	_ = l.await(l.Position(), false) // Err has it
	l.mu.Lock()
	defer l.mu.Unlock()
	l.fsync()
}
