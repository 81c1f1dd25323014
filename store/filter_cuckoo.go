package store

import (
	"cmp"
	"slices"

	"github.com/marrow/marrow/bloom"
	"github.com/marrow/marrow/object"
)

var cuckoos filters[*object.Cuckoo]

// CFReserveOptions describes a new cuckoo filter. A zero field has RedisBloom's default.
type CFReserveOptions struct {
	Capacity      int64 // slots, from twice BucketSize to [MaxFilterCapacity], rounded to a power of two of buckets; 1024
	BucketSize    int64 // up to [bloom.MaxBucketSize]; 2. A full stage claims 2*BucketSize/255 of all strangers.
	MaxIterations int64 // elements that an add may move before the filter grows, up to [bloom.MaxKicks]; 20
	Expansion     int64 // how many times larger each added stage is, rounded up to a power of two, up to [bloom.MaxExpansion]; 1
	NonScaling    bool  // it never grows; excludes Expansion
}

// CFInsertOptions describes the filter to make if the key is missing.
type CFInsertOptions struct {
	Capacity int64 // as in [CFReserveOptions]
	NoCreate bool  // a missing key gives [ErrNotFound]
}

// resolved fills in the defaults, and checks the rest.
func (o CFReserveOptions) resolved() (_ CFReserveOptions, err error) {
	o.Capacity, o.BucketSize, o.MaxIterations = cmp.Or(o.Capacity, 1024), cmp.Or(o.BucketSize, 2), cmp.Or(o.MaxIterations, 20)
	switch {
	case o.BucketSize < 0 || o.BucketSize > bloom.MaxBucketSize:
		err = invalid("a filter's bucket size must be between 1 and 255")
	case o.MaxIterations < 0 || o.MaxIterations > bloom.MaxKicks:
		err = invalid("a filter's iterations must be between 1 and 65535")
	case o.Capacity < 2*o.BucketSize:
		err = invalid("a filter's capacity must be at least twice its bucket size")
	default:
		err = BFReserveOptions{Capacity: o.Capacity, Expansion: o.Expansion, NonScaling: o.NonScaling}.validate()
	}
	if !o.NonScaling {
		o.Expansion = cmp.Or(o.Expansion, 1)
	}
	return o, err
}

func (o CFReserveOptions) create(r *filterRoom) (*object.Cuckoo, error) {
	f, err := bloom.NewScalableCuckoo(int(o.Capacity), bloom.Geometry{BucketSize: int(o.BucketSize), MaxKicks: int(o.MaxIterations)},
		bloom.WithExpansion(int(o.Expansion)), bloom.WithGate(r.gate))
	if err != nil {
		return nil, creationError(err)
	}
	return &object.Cuckoo{ScalableCuckoo: *f}, nil
}

func (o CFReserveOptions) log(r *filterRoom) {
	r.k.log("CF.RESERVE", r.key).integer(o.Capacity).text("BUCKETSIZE").integer(o.BucketSize).
		text("MAXITERATIONS").integer(o.MaxIterations).text("EXPANSION").integer(o.Expansion)
}

// CFReserve makes an empty cuckoo filter, or returns [ErrFilterExists]. One that would pass [MaxFilterBytes] gives [ErrTooLong].
func (c *commands) CFReserve(key string, capacity int64) error {
	return c.CFReserveWithArgs(key, CFReserveOptions{Capacity: capacity})
}

// CFReserveExpansion is [DB.CFReserve] with an expansion. With 0 it never grows, as in RedisBloom.
func (c *commands) CFReserveExpansion(key string, capacity, expansion int64) error {
	return c.CFReserveWithArgs(key, CFReserveOptions{Capacity: capacity, Expansion: expansion, NonScaling: expansion == 0})
}

// CFReserveBucketSize is [DB.CFReserve] with a bucket size.
func (c *commands) CFReserveBucketSize(key string, capacity, bucketSize int64) error {
	return c.CFReserveWithArgs(key, CFReserveOptions{Capacity: capacity, BucketSize: bucketSize})
}

// CFReserveMaxIterations is [DB.CFReserve] with a number of iterations.
func (c *commands) CFReserveMaxIterations(key string, capacity, maxIterations int64) error {
	return c.CFReserveWithArgs(key, CFReserveOptions{Capacity: capacity, MaxIterations: maxIterations})
}

// CFReserveWithArgs is [DB.CFReserve] with every option.
func (c *commands) CFReserveWithArgs(key string, options CFReserveOptions) error {
	options, err := options.resolved()
	if err != nil {
		return err
	}
	return cuckoos.reserve(c, key, "cf.reserve", options.create, options.log)
}

// CFAdd adds an element to a cuckoo filter, which it makes if need be, even if the element
// is there already. It returns true, or [ErrFilterFull] if it finds no room in 32 stages.
func (c *commands) CFAdd(key, element string) (bool, error) {
	return c.addOneToCuckoo(key, element, false)
}

// CFAddNX is [DB.CFAdd] for an element that is certainly absent. It reports whether it added it.
func (c *commands) CFAddNX(key, element string) (bool, error) {
	return c.addOneToCuckoo(key, element, true)
}

func (c *commands) addOneToCuckoo(key, element string, onlyNew bool) (bool, error) {
	var outcomes [1]bloom.Outcome
	err := c.addToCuckoo(outcomes[:], key, CFInsertOptions{}, []string{element}, onlyNew)
	if err == nil && outcomes[0] == bloom.NoRoom {
		err = ErrFilterFull
	}
	return err == nil && outcomes[0] == bloom.Added, err
}

// CFInsert is [DB.CFAdd] for several elements. It reports for each whether there was room.
func (c *commands) CFInsert(key string, options CFInsertOptions, elements ...string) ([]bool, error) {
	outcomes := make([]bloom.Outcome, len(elements))
	if err := c.addToCuckoo(outcomes, key, options, elements, false); err != nil {
		return nil, err
	}
	added := make([]bool, len(elements))
	for i, outcome := range outcomes {
		added[i] = outcome == bloom.Added
	}
	return added, nil
}

// CFInsertNX is [DB.CFAddNX] for several elements.
func (c *commands) CFInsertNX(key string, options CFInsertOptions, elements ...string) ([]bloom.Outcome, error) {
	outcomes := make([]bloom.Outcome, len(elements))
	if err := c.addToCuckoo(outcomes, key, options, elements, true); err != nil {
		return nil, err
	}
	return outcomes, nil
}

// addToCuckoo fills outcomes, which is as long as elements.
func (c *commands) addToCuckoo(outcomes []bloom.Outcome, key string, o CFInsertOptions, elements []string, onlyNew bool) error {
	if len(elements) == 0 {
		return errNoElements
	}
	shape, err := CFReserveOptions{Capacity: o.Capacity}.resolved()
	if err != nil {
		return err
	}
	return cuckoos.change(c, key, "cf.add", func(f *object.Cuckoo, r *filterRoom) (_ *object.Cuckoo, err error) {
		if f == nil && o.NoCreate {
			return nil, ErrNotFound
		}
		if f == nil {
			if f, err = shape.create(r); err != nil {
				return nil, err
			}
		}
		if _, err = f.AddAll(outcomes[:0], elements, onlyNew, r.gate); err != nil || !slices.Contains(outcomes, bloom.Added) {
			return nil, err
		}
		if r.k.entry == nil {
			shape.log(r)
		}
		logInsertions(r.k.log("CF.INSERT", key), elements, outcomes)
		return f, nil
	})
}

// logInsertions needs only the elements that went in: an element and the filter decide which others it displaces.
func logInsertions(effect *unit, elements []string, outcomes []bloom.Outcome) {
	effect.text("NOCREATE", "ITEMS")
	for i := 0; effect != nil && i < len(elements); i++ {
		if outcomes[i] == bloom.Added {
			effect.text(elements[i])
		}
	}
}

// CFDel undoes one add of an element, and reports whether it may have been present. Deleting an
// element that was never added can lose another. A missing key gives [ErrNotFound].
func (c *commands) CFDel(key, element string) (removed bool, err error) {
	err = cuckoos.change(c, key, "cf.del", func(f *object.Cuckoo, _ *filterRoom) (*object.Cuckoo, error) {
		if f == nil {
			return nil, ErrNotFound
		}
		if removed = f.Remove(element); !removed {
			return nil, nil
		}
		c.log("CF.DEL", key).text(element)
		return f, nil
	})
	return removed, err
}

// CFExists reports whether an element may be in a cuckoo filter. False is certain.
func (c *commands) CFExists(key, element string) (bool, error) {
	return cuckoos.exists(c, key, element)
}

// CFMExists is [DB.CFExists] for several elements.
func (c *commands) CFMExists(key string, elements ...string) ([]bool, error) {
	return cuckoos.existEach(c, key, elements)
}

// CFCount returns a number that is no less than the times that an element is in a cuckoo filter.
func (c *commands) CFCount(key, element string) (n int64, err error) {
	err = cuckoos.view(c, key, func(f *object.Cuckoo) error {
		n = int64(f.Count(element))
		return nil
	})
	return n, ignoreMissing(err)
}

// CFInfo describes a cuckoo filter.
type CFInfo struct {
	Size             int64 // in bytes
	NumBuckets       int64 // in its first stage
	NumFilters       int64 // its stages
	NumItemsInserted int64 // and not since deleted
	NumItemsDeleted  int64
	BucketSize       int64
	ExpansionRate    int64 // 0 if it never grows
	MaxIteration     int64
}

// CFInfo describes a cuckoo filter, or returns [ErrNotFound].
func (c *commands) CFInfo(key string) (info CFInfo, err error) {
	err = cuckoos.view(c, key, func(f *object.Cuckoo) error {
		info = CFInfo{
			int64(f.MemoryUsage()), int64(f.Buckets()), int64(f.Stages()), int64(f.Len()), int64(f.Removed()),
			int64(f.Geometry().BucketSize), int64(f.Expansion()), int64(f.Geometry().MaxKicks),
		}
		return nil
	})
	return info, err
}

// CFScanDump is [DB.BFScanDump] for a cuckoo filter.
func (c *commands) CFScanDump(key string, iterator int64) (ScanDump, error) {
	return cuckoos.scanDump(c, key, iterator)
}

// CFLoadChunk is [DB.BFLoadChunk] for a cuckoo filter.
func (c *commands) CFLoadChunk(key string, iterator int64, data string) error {
	return cuckoos.loadChunk(c, key, "CF.LOADCHUNK", "cf.loadchunk", iterator, data, func() *object.Cuckoo { return new(object.Cuckoo) })
}
