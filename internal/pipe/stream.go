package pipe

import (
	"bytes"
	"io"
	"sync"
)

// A stream carries bytes one way.
type stream struct {
	mu             sync.Mutex
	buf            bytes.Buffer
	reader, writer side
	writing        bool // a write is part done, and others wait their turn
}

func newStream() *stream {
	s := new(stream)
	s.reader.changed.L, s.writer.changed.L = &s.mu, &s.mu
	return s
}

func (s *stream) read(b []byte) (int, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for {
		switch err := s.reader.err(); {
		case err != nil:
			return 0, err
		case s.buf.Len() > 0 || len(b) == 0:
			s.writer.changed.Broadcast()
			return s.buf.Read(b)
		case s.writer.closed:
			return 0, io.EOF
		}
		s.reader.wait()
	}
}

func (s *stream) write(b []byte) (n int, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for {
		if err = s.writeErr(); err != nil {
			break
		}
		if n > 0 || !s.writing {
			if n += s.put(b[n:]); n == len(b) {
				break
			}
			s.writing = n > 0
		}
		s.writer.wait()
	}
	if n > 0 && s.writing {
		s.writing = false
		s.writer.changed.Broadcast()
	}
	return n, err
}

func (s *stream) tryWrite(b []byte) int {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.writeErr() != nil {
		return 0
	}
	return s.put(b)
}

func (s *stream) writeErr() error {
	err := s.writer.err()
	if err == nil && s.reader.closed {
		return io.ErrClosedPipe
	}
	return err
}

func (s *stream) put(b []byte) int {
	n, _ := s.buf.Write(b[:min(len(b), Capacity-s.buf.Len())])
	s.reader.changed.Broadcast()
	return n
}

func (s *stream) close(which *side) {
	s.mu.Lock()
	defer s.mu.Unlock()
	which.closed = true
	if which.timer != nil {
		which.timer.Stop()
	}
	if s.reader.closed {
		s.buf = bytes.Buffer{}
	}
	s.reader.changed.Broadcast()
	s.writer.changed.Broadcast()
}
