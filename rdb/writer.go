package rdb

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"slices"

	"github.com/marrow/marrow/internal/crc"
)

// FilterRule says what a [Writer] does with Bloom and cuckoo filters. They are module values that
// only marrow reads, and Redis and Valkey refuse a whole file that holds one.
type FilterRule uint8

// The rules.
const (
	// KeepFilters writes them in the [Latest] version. The others serve only to reach other servers, so they refuse.
	KeepFilters   FilterRule = iota
	RefuseFilters            // fail with a [*RefusedError]
	OmitFilters              // leave them out, and list their keys in [Writer.Omitted]
)

// WriteOptions shape a file. The zero value writes the [Latest] version.
type WriteOptions struct {
	Version Version
	Aux     map[string]string // notes at the head of the file, such as "ctime"
	Filters FilterRule
}

// Writer writes a file. It buffers, and is for one goroutine at a time. Once its
// destination has failed, every call returns that error.
type Writer struct {
	dst io.Writer
	enc Encoder
	buf []byte
	sum uint64
	db  int // that the file has selected, or -1
	err error
}

const flushAt = 64 << 10

// NewWriter starts a file, or names the option that is wrong.
func NewWriter(dst io.Writer, opts WriteOptions) (*Writer, error) {
	enc, err := newEncoder(opts.Version, opts.Filters)
	if err != nil {
		return nil, err
	}
	enc.omitted = new(keyList)
	w := &Writer{dst: dst, enc: enc, buf: []byte(enc.version.String()), db: -1}
	for _, name := range slices.Sorted(maps.Keys(opts.Aux)) {
		w.buf = appendText(appendText(append(w.buf, opAux), name), opts.Aux[name])
	}
	return w, nil
}

// Write adds a key, which must be new to its database. Databases may come in any order, and again.
// After a [*RefusedError] the file is sound without that key, and may go on.
func (w *Writer) Write(e Entry) (err error) {
	if err := w.use(e.DB); err != nil {
		return err
	}
	var deadline int64
	if !e.ExpireAt.IsZero() {
		deadline = max(e.ExpireAt.UnixMilli(), 1)
	}
	if w.buf, err = w.enc.Append(w.buf, e.Key, e.Value, deadline); err != nil {
		return err
	}
	return w.WriteEncoded(e.DB, nil)
}

// Encoder returns the encoder for [Writer.WriteEncoded].
func (w *Writer) Encoder() Encoder { return w.enc }

// WriteEncoded adds whole keys that the writer's [Encoder] has appended to keys, which it does not keep.
func (w *Writer) WriteEncoded(db int, keys []byte) error {
	if err := w.use(db); err != nil {
		return err
	}
	if len(keys) < flushAt/4 {
		if w.buf, keys = append(w.buf, keys...), nil; len(w.buf) < flushAt {
			return nil
		}
	}
	w.send(w.buf)
	w.send(keys)
	w.buf = w.buf[:0]
	return w.err
}

// WriteSizeHint announces about how many keys a database has, and how many of them have deadlines,
// so that a reader can make room at once. It is optional, and belongs before the database's first key.
func (w *Writer) WriteSizeHint(db, keys, volatileKeys int) error {
	if err := w.use(db); err != nil {
		return err
	}
	w.buf = appendNumber(appendNumber(append(w.buf, opSize), max(keys, 0)), max(volatileKeys, 0))
	return nil
}

// Omitted returns the keys that [OmitFilters] has left out so far.
func (w *Writer) Omitted() []string {
	w.enc.omitted.mu.Lock()
	defer w.enc.omitted.mu.Unlock()
	return slices.Clone(w.enc.omitted.keys)
}

// Close ends the file with its checksum. It neither closes nor syncs the destination.
func (w *Writer) Close() error {
	w.buf = append(w.buf, opEnd)
	w.send(le.AppendUint64(w.buf, crc.Update(w.sum, w.buf)))
	err := w.err
	w.buf, w.err = nil, cmp.Or(err, ErrClosed)
	return err
}

func (w *Writer) use(db int) error {
	switch {
	case w.err != nil:
		return w.err
	case db < 0 || db > maxDB:
		return fmt.Errorf("rdb: database %d is out of range", db)
	case db != w.db:
		w.buf, w.db = appendNumber(append(w.buf, opSelect), db), db
	}
	return nil
}

func (w *Writer) send(b []byte) {
	if w.err == nil && len(b) > 0 {
		w.sum = crc.Update(w.sum, b)
		_, w.err = w.dst.Write(b)
	}
}
