package aof

import "github.com/marrow/marrow/internal/bridge"

const (
	largeUnit  = 64 << 10  // a larger unit gets a buffer of its own
	maxBacklog = 256 << 10 // Pace writes a longer queue
	maxBuffer  = 512 << 10 // bounds what growing a buffer copies under the mutex
	idleBuffer = 32 << 10  // a larger buffer is given up after a burst
)

// A chunk is bytes to write, or else a switch to the next file.
type chunk struct {
	data []byte
	next File
	at   bridge.Position // of the switch
}

// A queue holds what has yet to be written: its chunks, and then its buffer.
type queue struct {
	chunks []chunk
	buf    []byte
	spare  []byte
}

// add appends a unit, and returns its size.
func (q *queue) add(h header, prefix, unit []byte) int {
	if len(q.buf)+maxHeader+len(prefix)+len(unit) > maxBuffer {
		q.chunks, q.buf = append(q.chunks, chunk{data: q.buf}), make([]byte, 0, maxBuffer)
	}
	start := len(q.buf)
	q.buf = append(append(h.appendTo(q.buf), prefix...), unit...)
	return len(q.buf) - start
}

func (q *queue) addChunk(c chunk) {
	q.chunks = append(q.chunks, chunk{data: q.buf}, c)
	q.buf = q.buf[len(q.buf):]
}

// take empties the queue. The buffer comes back as the spare once it is written.
func (q *queue) take() (chunks []chunk, buf []byte) {
	chunks, buf = q.chunks, q.buf
	*q = queue{buf: q.spare[:0]}
	return chunks, buf
}

func (q *queue) shrink() {
	if cap(q.spare) > idleBuffer {
		q.spare = nil
	}
	if cap(q.buf) > idleBuffer && len(q.buf) < idleBuffer {
		q.buf = append([]byte(nil), q.buf...)
	}
}
