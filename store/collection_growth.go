package store

import (
	"math"

	"github.com/marrow/marrow/internal/mem"
	"github.com/marrow/marrow/internal/record"
)

// A write to a collection is admitted on an estimate of its growth. Any error in that is settled afterwards.

// itemOverhead is about what a listpack adds to an item.
const itemOverhead = 3

// growth estimates what some items add to a collection, and refuses one that is too long.
func growth(items ...string) (bytes int, err error) {
	for _, item := range items {
		if len(item) > record.MaxBytes {
			return 0, ErrTooLong
		}
		bytes += len(item) + itemOverhead
	}
	return bytes, nil
}

// few items are left to be settled afterwards; more could take the store far past its limit.
const few = 32

// bulk returns the factor by which so many items cost more than grow, their size in a listpack.
func (f *family[T, P]) bulk(items, grow int) float64 {
	const rounding = 1.0 / 6 // the widest gap between size classes
	if items <= few {
		return 1
	}
	return 1 + rounding + float64(items)*float64(f.perItem)/float64(grow)
}

func scale(grow int, factor float64) int { return int(min(float64(grow)*factor, math.MaxInt/2)) }

// review, in a bounded store, corrects grow, which supposes that all of a write's arguments are new. That is good
// enough until keys would be evicted on the strength of it: then exact is asked, given the value.
// A nil exact means that they are all new.
func (f *family[T, P]) review(k *cursor, items, grow int, exact func(T) int) int {
	e := k.c.engine
	factor := f.bulk(items, grow)
	grow = scale(grow, factor)
	if exact == nil || !e.budget.countBytes || factor == 1 && (k.entry == nil || e.opts.Policy == NoEviction) {
		return grow
	}
	value, need := f.empty(k.c), grow
	if k.entry != nil {
		var err error
		if value, err = f.open(e, k.entry); err != nil {
			return 0
		}
		if k.entry.Kind() != record.Boxed { // a record grows by whole size classes
			need = mem.Size(k.entry.Size()+grow) - k.entry.Size()
		}
	}
	if e.budget.fits(tally{bytes: int64(need)}) {
		return grow
	}
	return scale(max(exact(value), 0), factor)
}

// expectMove admits the move of an item, which adds at most a key. If the item is its source's last, not even that.
func (f *family[T, P]) expectMove(c *commands, destination string, last bool) error {
	if !c.engine.budget.bounded {
		return nil
	}
	if _, err := f.get(c, destination); err != nil {
		return err
	}
	bytes := record.Size(f.kind, len(destination), record.Overhead, 0)
	if last {
		return c.expect(bytes)
	}
	return c.expect(bytes, destination)
}

// distinct tells the first of several equal arguments from its repeats.
type distinct map[string]struct{}

// newDistinct does not bother, and returns nil, if the arguments are few.
func newDistinct(arguments int) distinct {
	if arguments <= few {
		return nil
	}
	return distinct{}
}

func (d distinct) first(s string) bool {
	_, seen := d[s]
	if d != nil {
		d[s] = struct{}{}
	}
	return !seen
}

// growthIf is grow for a write that will add its item, and otherwise 0.
func growthIf(adds bool, grow int) int {
	if adds {
		return grow
	}
	return 0
}
