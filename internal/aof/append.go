package aof

import (
	"bytes"
	"hash/crc32"

	"github.com/marrow/marrow/internal/bridge"
)

// Append implements [bridge.Journal].
func (l *Log) Append(unit []byte, first, last int) bridge.Position {
	if len(unit) > largeUnit {
		return l.appendLarge(unit, first, last)
	}
	sum := checksum(unit)
	l.mu.Lock()
	if l.Err() != nil {
		return l.drop()
	}
	var prefix []byte
	if first != l.db {
		l.prefix = appendSelect(l.prefix[:0], first)
		prefix, sum = l.prefix, crc32.Update(checksum(l.prefix), castagnoli, unit)
	}
	size := l.queue.add(l.headerFor(len(prefix)+len(unit), sum), prefix, unit)
	return l.advance(size, last)
}

// appendLarge copies and sums a unit before it takes the mutex, so it cannot know whether the
// unit needs a SELECT, and always gives it one.
func (l *Log) appendLarge(unit []byte, first, last int) bridge.Position {
	body := bytes.Join([][]byte{appendSelect(nil, first), unit}, nil)
	sum := checksum(body)
	l.mu.Lock()
	if l.Err() != nil {
		return l.drop()
	}
	size := l.queue.add(l.headerFor(len(body), sum), nil, nil)
	l.queue.addChunk(chunk{data: body})
	return l.advance(size+len(body), last)
}

func (l *Log) headerFor(length int, sum uint32) header {
	return header{salt: l.salt, offset: l.stats.Size, length: int64(length), sum: sum}
}

// advance accounts for a unit, and unlocks.
func (l *Log) advance(size, db int) bridge.Position {
	l.db = db
	l.stats.Size += int64(size)
	l.stats.Appended += int64(size)
	l.stats.Backlog += int64(size)
	l.appended += bridge.Position(size)
	if l.appended-l.traffic.taken > maxBacklog && !l.backlogged.Load() {
		l.backlogged.Store(true)
	}
	return l.release()
}

// release sees to it that the queue gets written, unlocks, and returns the position of its end.
func (l *Log) release() bridge.Position {
	position, watched := l.appended, l.watched
	l.watched = true
	l.mu.Unlock()
	if !watched {
		l.appends.Ring()
	}
	return position
}

// drop unlocks, and returns a position that will never be safe.
func (l *Log) drop() bridge.Position {
	defer l.mu.Unlock()
	l.appended++
	return l.appended
}

// Switch sends later units to next, which is empty and now belongs to the log. It does no I/O.
// The old file is synced and closed before anything is written to the new one, and at the latest
// when the position that Switch returns is written. Only a closed log closes next at once.
func (l *Log) Switch(next File) bridge.Position {
	l.mu.Lock()
	if l.file == nil {
		defer func() { _ = next.Close() }() // it is empty
		return l.drop()
	}
	l.appended++
	l.queue.addChunk(chunk{next: next, at: l.appended})
	l.db, l.salt, l.stats.Size = noDB, newSalt(), 0
	return l.release()
}
