package rdb

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"iter"
	"slices"
	"strings"
	"time"

	"github.com/marrow/marrow/internal/crc"
	"github.com/marrow/marrow/object"
)

// ReadOptions shape what a [Reader] returns. The zero value follows Redis's defaults.
type ReadOptions struct {
	// Encodings decide which encoding each value gets. Values keep the pointer. Nil means [object.DefaultConfig].
	Encodings *object.Config
	// SkipUnsupported passes over what marrow cannot hold, and lists it in [Reader.Skipped].
	SkipUnsupported bool
	// OnSkip, unless it is nil, hears of those things instead, so that the list does not grow with the file.
	OnSkip func(Unsupported)
}

// Reader reads a file, with either [Reader.Next] or [Reader.ReadBatch], on one goroutine at a time.
// It has no clock, and so returns expired keys and fields too. It does not notice a key that comes twice.
// The checksum comes last: trust what has been read only after [io.EOF].
type Reader struct {
	dec     decoder
	version Version
	aux     map[string]string
	sum     uint64
	summed  int // how much of the decoder's buffer is in sum
	hint    int
	ended   bool
	onSkip  func(Unsupported)

	batch Batch // for Next
	next  int
}

// NewReader returns a reader of src. It reads ahead, but takes nothing past the file's end from a [*bufio.Reader].
func NewReader(src io.Reader, opts ReadOptions) *Reader {
	buffered, ok := src.(*bufio.Reader)
	if !ok {
		buffered = bufio.NewReaderSize(src, flushAt)
	}
	r := &Reader{aux: map[string]string{}, onSkip: opts.OnSkip}
	r.dec = decoder{input: input{src: buffered, skim: true}, cfg: opts.Encodings, skip: opts.SkipUnsupported}
	if opts.Encodings != nil {
		if err := opts.Encodings.Validate(); err != nil {
			r.dec.fail(fmt.Errorf("bad Encodings: %w", err))
		}
	}
	return r
}

// Next returns the next key, which is the caller's to keep. After the last it returns
// [io.EOF] if the checksum is right. Any other error is an [*Error], and comes again on every later call.
func (r *Reader) Next() (Entry, error) {
	for b := &r.batch; ; r.next++ {
		if r.next >= b.Len() {
			if err := r.ReadBatch(b); err != nil {
				return Entry{}, err
			}
			r.next = 0
		}
		stored := b.keys[r.next]
		key, text, value := b.decode(stored)
		if b.dec.err != nil {
			return Entry{}, b.dec.err
		}
		if value != nil || stored.kind == kindString {
			r.next++
			return Entry{b.DB, strings.Clone(key), own(text, value), timeOf(stored.deadline)}, nil
		}
	}
}

func timeOf(deadline int64) time.Time {
	if deadline == 0 {
		return time.Time{}
	}
	return time.UnixMilli(deadline)
}

// All yields the keys that are left. It ends after the last, or after yielding an error.
func (r *Reader) All() iter.Seq2[Entry, error] {
	return func(yield func(Entry, error) bool) {
		for {
			e, err := r.Next()
			if errors.Is(err, io.EOF) || !yield(e, err) || err != nil {
				return
			}
		}
	}
}

// ReadBatch fills b with the next keys, some 256 KiB of them and at least one. It only finds where they
// end, and leaves the work to [Batch.Decode]. It fails as [Reader.Next] does, and b is then empty.
func (r *Reader) ReadBatch(b *Batch) error {
	d := &r.dec
	buf := b.reset()
	for len(b.keys) == 0 {
		switch {
		case d.err != nil:
			return d.err
		case r.ended:
			return io.EOF
		}
		d.buf, d.at, r.summed = buf[:0], 0, 0
		b.dec.base = d.base
		r.scan(b)
		buf = r.release()
		r.tellSkipped()
	}
	b.dec.buf, b.dec.cfg, b.dec.valkey = buf, d.cfg, d.valkey
	return nil
}

func (r *Reader) tellSkipped() {
	if r.onSkip == nil {
		return
	}
	for _, u := range r.dec.skipped {
		r.onSkip(u)
	}
	r.dec.skipped = r.dec.skipped[:0]
}

// release returns the bytes that have been scanned, and leaves the rest in the source.
func (r *Reader) release() []byte {
	d := &r.dec
	scanned := d.buf[:d.at]
	if d.err == nil {
		r.addToSum()
		_, _ = d.src.Discard(d.peeked - (len(d.buf) - d.at)) // they are buffered
	}
	d.buf, d.at, d.peeked, d.base = nil, 0, 0, d.base+int64(d.at)
	return scanned
}

func (r *Reader) addToSum() {
	r.sum, r.summed = crc.Update(r.sum, r.dec.buf[r.summed:r.dec.at]), r.dec.at
}

// Version returns the file's version, or 0 before the first read.
func (r *Reader) Version() Version { return r.version }

// Aux returns a note from the part of the file that has been read, such as "redis-ver" or "ctime".
func (r *Reader) Aux(name string) (string, bool) {
	value, ok := r.aux[name]
	return value, ok
}

// Offset returns how many bytes have been read. After [io.EOF] that is the file's size, and where a log that it opens goes on.
func (r *Reader) Offset() int64 { return r.dec.base }

// Skipped returns what [ReadOptions.SkipUnsupported] has passed over so far.
func (r *Reader) Skipped() []Unsupported { return slices.Clip(r.dec.skipped) }
