package vfstest

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"slices"
	"time"
)

// node is a file or folder. No byte of data or disk ever changes in place, so clones share them.
type node struct {
	dir       bool
	modified  time.Time
	data      []byte // what a reader sees
	disk      []byte // what the last sync made durable
	clean     int    // the first bytes of data, which nothing has touched since then
	forgotten []span // bytes that a failed sync took for written
	handles   int
	locker    *handle
}

type span struct{ from, to int }

func (n *node) truncate(size int) {
	kept := min(size, len(n.data))
	n.data = append(n.data[:kept:kept], make([]byte, size-kept)...)
	n.clean, n.modified = min(n.clean, size), time.Now()
	n.forgotten = slices.Clone(n.forgotten)
	for i, s := range n.forgotten {
		n.forgotten[i] = span{min(s.from, size), min(s.to, size)}
	}
}

// written returns what the disk would hold after a sync.
func (n *node) written() []byte {
	if len(n.forgotten) == 0 {
		return slices.Clip(n.data)
	}
	data := slices.Clone(n.data)
	for _, s := range n.forgotten {
		clear(data[s.from:s.to])
	}
	return data
}

type handle struct {
	fs     *FS
	path   string
	node   *node
	closed bool
}

func (f *FS) handle(path string, n *node) *handle {
	f.handles++
	n.handles++
	return &handle{fs: f, path: path, node: n}
}

// do runs an operation whether or not the hook made it fail, and leaves the outcome to it.
func (h *handle) do(kind Kind, op func(n *node, fault error) error) error {
	fault := h.fs.announce(kind, h.path)
	h.fs.mu.Lock()
	defer h.fs.mu.Unlock()
	if h.closed {
		return pathError(kind, h.path, fs.ErrClosed)
	}
	return pathError(kind, h.path, op(h.node, fault))
}

func (h *handle) Close() error {
	return h.do(Close, func(n *node, fault error) error {
		h.closed = true
		h.fs.handles--
		n.handles--
		return fault
	})
}

type reader struct {
	*handle
	size, offset int64
}

func (r *reader) Size() int64 { return r.size }

func (r *reader) ReadAt(p []byte, offset int64) (int, error) {
	var data []byte
	if err := r.do(Read, func(n *node, fault error) error { data = n.data; return fault }); err != nil {
		return 0, err
	}
	return bytes.NewReader(data).ReadAt(p, offset)
}

func (r *reader) Read(p []byte) (int, error) {
	count, err := r.ReadAt(p, r.offset)
	r.offset += int64(count)
	if errors.Is(err, io.EOF) && count > 0 {
		err = nil
	}
	return count, err
}

type writer struct{ *handle }

func (w writer) Write(p []byte) (count int, err error) {
	err = w.do(Write, func(n *node, fault error) error {
		switch {
		case fault == nil:
			count = len(p)
		case errors.Is(fault, ErrShortWrite):
			count = len(p) / 2
		}
		n.data, n.modified = append(n.data, p[:count]...), time.Now()
		return fault
	})
	return count, err
}

func (w writer) Sync() error {
	w.fs.mu.Lock()
	covered := len(w.node.data) // a write that comes while the hook holds the sync up is not part of it
	w.fs.mu.Unlock()
	return w.do(Sync, func(n *node, fault error) error {
		covered = max(min(covered, len(n.data)), n.clean)
		if fault != nil {
			n.forgotten = append(slices.Clip(n.forgotten), span{n.clean, covered})
			return fault
		}
		n.disk, n.clean = n.written()[:covered:covered], covered
		return nil
	})
}

func (w writer) Truncate(size int64) error {
	return w.do(Truncate, func(n *node, fault error) error {
		if fault == nil {
			n.truncate(int(size))
		}
		return fault
	})
}
