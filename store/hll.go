package store

import (
	"errors"
	"fmt"
	"math"
	"sync"

	"github.com/marrow/marrow/hll"
	"github.com/marrow/marrow/internal/mem"
	"github.com/marrow/marrow/internal/record"
)

// A HyperLogLog is an ordinary string, with the bytes that Redis gives it.
var (
	// ErrNotHLL means that a string lacks the header or the size of a HyperLogLog. It wraps [ErrWrongType].
	ErrNotHLL = fmt.Errorf("%w: the string is not a HyperLogLog", ErrWrongType)
	// ErrCorruptHLL means that the registers of a HyperLogLog cannot be decoded.
	ErrCorruptHLL = errors.New("store: HyperLogLog is corrupt")
)

// sketchBuffers hold a sketch that may change its size or prove corrupt, until it is admitted.
var sketchBuffers = sync.Pool{New: func() any { return new([hll.MaxSize]byte) }}

func (t text) sketch() (hll.Packed, error) {
	p, err := hll.Load(t.bytes())
	if err != nil {
		return nil, ErrNotHLL
	}
	return p, nil
}

func sketchOf(entry *record.Entry) (hll.Packed, error) {
	t, err := textOf(entry)
	if err != nil {
		return nil, err
	}
	return t.sketch()
}

// isSketch reports whether the string could be one that PFAdd has made.
func (t text) isSketch() bool {
	p, err := t.sketch()
	return err == nil && len(p) <= hll.MaxSize
}

// sketchChange returns a sketch after an edit in its own memory. An error means corruption.
type sketchChange func(hll.Packed) (result hll.Packed, changed bool, err error)

// What an edit may add to a sparse sketch.
const (
	sameSize = 0
	oneItem  = 3 // a gap of two bytes becomes two such, with a run between
	anySize  = math.MaxInt
)

// editSketch changes a HyperLogLog, or makes one, and reports whether it did either. Unless growth is anySize, edit promises
// to change nothing if it fails, and to add at most so many bytes unless it turns the sketch dense. A result that outgrows
// the record is then built elsewhere, so the old sketch is intact if room for the new one is refused.
func (k *cursor) editSketch(key string, growth int, edit sketchChange) (changed bool, err error) {
	t, err := textOf(k.entry)
	var p hll.Packed
	if err == nil && k.entry != nil {
		p, err = t.sketch()
	}
	if err != nil {
		return false, err
	}
	if p == nil || len(p) > hll.MaxSize || !k.writable(t) {
		return k.editSketchCopy(key, p, edit)
	}
	if growth != sameSize && !p.Dense() {
		kind, roomy := k.entry.Value()
		if kind != record.Raw || cap(roomy)-len(roomy) < growth {
			return k.editSketchCopy(key, p, edit)
		}
		p = roomy
	}
	result, changed, err := edit(p)
	switch {
	case err != nil:
		return false, ErrCorruptHLL
	case len(result) != len(p):
		err = k.putString(record.Raw, key, mem.String(result), k.deadline(), unreported)
		return err == nil, err
	}
	k.edited(changed)
	return changed, nil
}

func (k *cursor) editSketchCopy(key string, old hll.Packed, edit sketchChange) (bool, error) {
	if len(old) > hll.MaxSize {
		return false, ErrCorruptHLL
	}
	buffer := sketchBuffers.Get().(*[hll.MaxSize]byte)
	defer sketchBuffers.Put(buffer)
	p := hll.Packed(append(buffer[:0], old...))
	if old == nil {
		p = hll.NewPacked(p)
	}
	switch p, changed, err := edit(p); {
	case err != nil:
		return false, ErrCorruptHLL
	case changed || old == nil:
		err = k.putString(record.Raw, key, mem.String(p), k.deadline(), unreported)
		return err == nil, err
	}
	k.touch()
	return false, nil
}

// PFAdd adds items to a HyperLogLog, creating it if need be. It returns 1 if that changed the key, and otherwise 0.
func (c *commands) PFAdd(key string, items ...string) (n int64, err error) {
	k, growth := c.cursor(), anySize
	if len(items) == 1 {
		growth = oneItem
	}
	err = k.write(key, func() error {
		changed, err := k.editSketch(key, growth, func(p hll.Packed) (hll.Packed, bool, error) {
			return p.Add(c.engine.opts.Encodings.HLLSparseMaxBytes, items...)
		})
		if changed {
			n = 1
			k.logSketchItems(key, items)
			k.notify(key, StringEvents, "pfadd")
		}
		return err
	})
	return n, err
}

func (k *cursor) logSketchItems(key string, items []string) {
	if k.sh.unit == nil {
		return
	}
	if t, _ := textOf(k.stored(key)); hll.Packed(t.bytes()).Intact() {
		k.log("PFADD", key).text(items...)
	} else { // under a lower threshold, a replay would meet the damage
		k.logStored(key)
	}
}

// PFCount estimates the number of distinct items in some HyperLogLogs together, with a standard error of 0.81%.
// As in Redis, the count of a single key is cached in its string, so the first after a change is a write.
func (c *commands) PFCount(keys ...string) (n int64, err error) {
	if len(keys) == 0 {
		return 0, errNoKeys
	}
	if len(keys) == 1 {
		if n, err = c.cachedCount(keys[0]); err == nil || !errors.Is(err, ErrOOM) && c.refusal() == nil { // it can do without the cache
			return n, err
		}
	}
	err = c.reading(keys, func(c *commands) error {
		var all hll.Union
		err := c.unite(&all, keys)
		if err == nil {
			n = all.Count()
		}
		return err
	})
	return n, err
}

func (c *commands) cachedCount(key string) (n int64, err error) {
	fresh := true
	l, err := c.read(key)
	if err != nil {
		return 0, ignoreMissing(err)
	}
	p, err := sketchOf(l.entry)
	if err == nil {
		n, fresh = p.Cached()
	}
	if l.done(); fresh {
		return n, err
	}
	k := c.cursor()
	err = k.write(key, func() error {
		if n = 0; k.entry == nil {
			return nil
		}
		cached, err := k.editSketch(key, sameSize, func(p hll.Packed) (_ hll.Packed, _ bool, err error) {
			if n, fresh = p.Cached(); !fresh {
				if n, err = p.Count(); err == nil {
					p.SetCached(n)
				}
			}
			return p, !fresh, err
		})
		if cached {
			k.log("PFCOUNT", key)
		}
		return err
	})
	return n, err
}

func (c *commands) unite(all *hll.Union, keys []string) error {
	for _, key := range keys {
		switch p, err := c.heldSketch(key); {
		case err != nil:
			return err
		case p != nil && all.Add(p) != nil:
			return ErrCorruptHLL
		}
	}
	return nil
}

// heldSketch views a HyperLogLog in a transaction that covers it. A missing key gives nil.
func (c *commands) heldSketch(key string) (hll.Packed, error) {
	l, err := c.read(key)
	if err != nil {
		return nil, ignoreMissing(err)
	}
	return sketchOf(l.entry)
}

// PFMerge adds the items of some HyperLogLogs to destination, creating it if need be.
func (c *commands) PFMerge(destination string, keys ...string) error {
	keys = append(append(make([]string, 0, 8), destination), keys...)
	return c.writing(keys, func(c *commands) error {
		p, err := c.heldSketch(destination)
		if err != nil {
			return err
		}
		var all hll.Union
		if p != nil && !p.Dense() && all.Add(p) != nil { // a dense one is raised where it lies
			return ErrCorruptHLL
		}
		if err := c.unite(&all, keys[1:]); err != nil {
			return err
		}
		k := c.cursor()
		return k.write(destination, func() error {
			_, err := k.editSketch(destination, anySize, func(p hll.Packed) (hll.Packed, bool, error) {
				p, err := all.MergeInto(p, c.engine.opts.Encodings.HLLSparseMaxBytes)
				return p, true, err
			})
			if err == nil {
				k.logStored(destination)
				k.notify(destination, StringEvents, "pfadd")
			}
			return err
		})
	})
}

// PFToDense gives a HyperLogLog its dense form, which takes 12 KiB and makes PFAdd O(1).
// It reports whether it was sparse. A missing key gives [ErrNotFound].
func (c *commands) PFToDense(key string) (converted bool, err error) {
	k := c.cursor()
	err = k.write(key, func() (err error) {
		if k.entry == nil {
			return ErrNotFound
		}
		k.silent = true
		converted, err = k.editSketch(key, anySize, func(p hll.Packed) (hll.Packed, bool, error) {
			if p.Dense() {
				return p, false, nil
			}
			p, err := p.ToDense()
			return p, true, err
		})
		if converted {
			k.logStored(key)
		}
		return err
	})
	return converted, err
}
