package server

const chunkSize = 64 << 10

// A backlog is a queue of bytes. It is kept in chunks, so that it grows without
// copying and gives memory back as it drains.
type backlog struct {
	chunks [][]byte
	size   int64
	spare  []byte
}

// Write never fails.
func (q *backlog) Write(b []byte) (int, error) {
	for rest := b; len(rest) > 0; {
		if len(q.chunks) == 0 || len(q.chunks[len(q.chunks)-1]) >= chunkSize {
			if q.spare == nil && q.size > 0 {
				q.spare = make([]byte, 0, chunkSize)
			}
			q.chunks, q.spare = append(q.chunks, q.spare), nil
		}
		last := &q.chunks[len(q.chunks)-1]
		n := min(len(rest), chunkSize-len(*last))
		*last, rest = append(*last, rest[:n]...), rest[n:]
		q.size += int64(n)
	}
	return len(b), nil
}

// pop removes the first chunk, of which there must be one.
func (q *backlog) pop() []byte {
	chunk := q.chunks[0]
	q.chunks[0] = nil
	if len(q.chunks) == 1 {
		q.chunks = q.chunks[:0]
	} else {
		q.chunks = q.chunks[1:]
	}
	q.size -= int64(len(chunk))
	return chunk
}

// recycle takes back a chunk from pop. An empty queue keeps only a small one.
func (q *backlog) recycle(chunk []byte) {
	q.spare = nil
	if q.size > 0 || cap(chunk) <= 4<<10 {
		q.spare = chunk[:0]
	}
}

func (q *backlog) read(b []byte) int {
	if q.size == 0 {
		return 0
	}
	if first := q.chunks[0]; len(first) > len(b) {
		q.chunks[0] = first[len(b):]
		q.size -= int64(len(b))
		return copy(b, first)
	}
	return copy(b, q.pop())
}
