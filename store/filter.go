package store

import (
	"errors"
	"fmt"
	"io"

	"github.com/marrow/marrow/bloom"
	"github.com/marrow/marrow/internal/mem"
	"github.com/marrow/marrow/internal/record"
	"github.com/marrow/marrow/object"
)

// The limits of Bloom and cuckoo filters.
const (
	MaxFilterCapacity = 1 << 30
	// MaxFilterBytes is the size past which a filter is not made, and does not grow.
	MaxFilterBytes = record.MaxBytes
)

var (
	// ErrFilterExists means that a filter cannot be reserved, because its key already holds one.
	ErrFilterExists = errors.New("store: the filter already exists")
	// ErrFilterFull means that a filter has no room for an element, and may not grow.
	ErrFilterFull = errors.New("store: the filter is full")
	// ErrBadChunk means that a chunk does not belong to a dump of the filter.
	ErrBadChunk = errors.New("store: the chunk is damaged or out of place")

	errNoElements     = invalid("want at least one element")
	errFilterTooLarge = fmt.Errorf("%w: the filter is too large", ErrTooLong)
)

// filter is an *[object.Bloom] or an *[object.Cuckoo].
type filter interface {
	comparable
	object.Value
	io.ReaderAt
	io.WriterAt
	TableBytes() int64
	Outline() []byte
	LoadOutline([]byte, bloom.Gate) error
	Contains(string) bool
}

// filters is boxed for values that cannot tell in advance how much they will grow.
type filters[P filter] struct{ boxed[P] }

// filterRoom admits each allocation of one attempt at a write, just before it is made.
type filterRoom struct {
	k        cursor
	key      string
	size     int // of the filter, with what it has been allowed
	taken    int // by this attempt
	admitted int
}

// gate is a [bloom.Gate].
func (r *filterRoom) gate(bytes int) error {
	if bytes > MaxFilterBytes-r.size {
		return bloom.ErrFull
	}
	r.size, r.taken = r.size+bytes, r.taken+bytes
	return r.admit(r.taken)
}

// admit asks for all the growth so far, since none of it is counted until the attempt ends.
func (r *filterRoom) admit(total int) error {
	const emptyFilter = 192 // with its box
	if total <= r.admitted {
		return nil
	}
	if r.admitted = total; r.k.entry != nil {
		return r.k.admit(r.key, r.k.entry.Size()+total)
	}
	return r.k.admit(r.key, mem.Size(len(r.key))+emptyFilter+total)
}

// change lets fn change the filter under a key, which is nil if there is none. It returns the filter to
// keep, or nil if it changed nothing. It must allocate only through the room's gate, and change nothing if that refuses.
func (fs filters[P]) change(c *commands, key, event string, fn func(P, *filterRoom) (P, error)) error {
	need := 0 // an attempt that was refused has undone all its growth, so the next asks for it in one piece
	k := c.cursor()
	return k.write(key, func() error {
		old, err := fs.open(k.entry)
		if ignoreMissing(err) != nil {
			return err
		}
		r := &k.sh.workspace().filter
		*r = filterRoom{k: *k, key: key}
		defer func() { need, *r = max(need, r.admitted), filterRoom{} }()
		if k.entry != nil {
			r.size = old.MemoryUsage()
		}
		if err := r.admit(need); err != nil {
			return err
		}
		f, err := fn(old, r)
		switch *k = r.k; {
		case f == *new(P):
			k.touch()
			return err
		case k.entry == nil:
			k.put(record.NewBoxed(key, f, 0), unreported)
		default:
			k.reweigh()
			k.modified()
		}
		k.notify(key, FilterEvents, event)
		return err
	})
}

// reserve stores a new filter.
func (fs filters[P]) reserve(c *commands, key, event string, create func(*filterRoom) (P, error), log func(*filterRoom)) error {
	return fs.change(c, key, event, func(_ P, r *filterRoom) (none P, _ error) {
		if r.k.entry != nil {
			return none, ErrFilterExists
		}
		f, err := create(r)
		if err == nil {
			log(r)
		}
		return f, err
	})
}

// creationError translates the error of a constructor in package bloom, whose arguments were in range.
func creationError(err error) error {
	if errors.Is(err, bloom.ErrFull) || errors.Is(err, bloom.ErrCapacity) {
		return errFilterTooLarge
	}
	return err
}

func (fs filters[P]) exists(c *commands, key, element string) (found bool, err error) {
	err = fs.view(c, key, func(f P) error {
		found = f.Contains(element)
		return nil
	})
	return found, ignoreMissing(err)
}

func (fs filters[P]) existEach(c *commands, key string, elements []string) ([]bool, error) {
	if len(elements) == 0 {
		return nil, errNoElements
	}
	found := make([]bool, len(elements))
	err := fs.view(c, key, func(f P) error {
		for i, element := range elements {
			found[i] = f.Contains(element)
		}
		return nil
	})
	if ignoreMissing(err) != nil {
		return nil, err
	}
	return found, nil
}

// ScanDump is one chunk of a filter's dump.
type ScanDump struct {
	Iter int64 // pass it on to fetch the next chunk, and with Data to load this one; 0 is the end
	Data string
}

// A dump's first chunk is the filter's outline. The Iter of each other is one past where it ends in the tables.
const (
	outlineIter = 1
	chunkSize   = 4 << 20
)

func (fs filters[P]) scanDump(c *commands, key string, iter int64) (chunk ScanDump, err error) {
	err = fs.view(c, key, func(f P) error {
		if iter == 0 {
			chunk = ScanDump{outlineIter, mem.String(f.Outline())}
		} else if iter > 0 && iter-outlineIter < f.TableBytes() {
			data := make([]byte, min(f.TableBytes()-(iter-outlineIter), chunkSize))
			n, err := f.ReadAt(data, iter-outlineIter)
			chunk = ScanDump{iter + int64(n), mem.String(data)}
			return err
		}
		return nil
	})
	return chunk, err
}

func (fs filters[P]) loadChunk(c *commands, key, name, event string, iter int64, data string, blank func() P) error {
	return fs.change(c, key, event, func(f P, r *filterRoom) (none P, err error) {
		switch {
		case iter == outlineIter:
			if r.size = 0; r.k.entry == nil {
				f = blank()
			}
			err = creationError(f.LoadOutline(mem.Bytes(data), r.gate))
		case r.k.entry == nil:
			err = ErrNotFound
		case iter <= int64(len(data)):
			err = ErrBadChunk
		default:
			_, err = f.WriteAt(mem.Bytes(data), iter-outlineIter-int64(len(data)))
		}
		if errors.Is(err, bloom.ErrCorrupt) || errors.Is(err, bloom.ErrRange) {
			err = fmt.Errorf("%w: %w", ErrBadChunk, err)
		}
		if err != nil {
			return none, err
		}
		r.k.log(name, key).integer(iter).text(data)
		return f, nil
	})
}
