package store

import (
	"cmp"
	"errors"

	"github.com/marrow/marrow/bloom"
	"github.com/marrow/marrow/object"
)

var blooms filters[*object.Bloom]

// BFReserveOptions describes a new Bloom filter. A zero field has RedisBloom's default.
type BFReserveOptions struct {
	Capacity   int64   // elements before it first grows, up to [MaxFilterCapacity]; 100
	Error      float64 // the false-positive rate, from [bloom.MinRate] to below 1; 0.01
	Expansion  int64   // how many times larger each added stage is, up to [bloom.MaxExpansion]; 2
	NonScaling bool    // it never grows, and is smaller for that; excludes Expansion
}

// BFInsertOptions is [BFReserveOptions] for a filter that is made only if the key is missing.
type BFInsertOptions struct {
	Capacity   int64
	Error      float64
	Expansion  int64
	NonScaling bool
	NoCreate   bool // a missing key gives [ErrNotFound]
}

func (o BFReserveOptions) validate() error {
	switch {
	case o.Capacity < 0 || o.Capacity > MaxFilterCapacity:
		return invalid("a filter's capacity must be between 1 and 1073741824")
	case o.Error != 0 && !(o.Error >= bloom.MinRate && o.Error < 1):
		return invalid("a filter's error rate must be at least 1e-9, and below 1")
	case o.Expansion < 0 || o.Expansion > bloom.MaxExpansion:
		return invalid("a filter's expansion must be between 1 and 32768")
	case o.NonScaling && o.Expansion != 0:
		return invalid("NonScaling and Expansion exclude each other")
	}
	return nil
}

// resolved fills in the defaults. Without scaling, Expansion stays 0.
func (o BFReserveOptions) resolved() BFReserveOptions {
	const highestRate = 0.25 // as in RedisBloom
	o.Capacity, o.Error = cmp.Or(o.Capacity, 100), min(cmp.Or(o.Error, 0.01), highestRate)
	if !o.NonScaling {
		o.Expansion = cmp.Or(o.Expansion, 2)
	}
	return o
}

func (o BFReserveOptions) create(r *filterRoom) (*object.Bloom, error) {
	o = o.resolved()
	s, err := bloom.NewScalable(int(o.Capacity), o.Error, bloom.WithExpansion(int(o.Expansion)), bloom.WithGate(r.gate))
	if err != nil {
		return nil, creationError(err)
	}
	return &object.Bloom{Scalable: *s}, nil
}

func (o BFReserveOptions) log(r *filterRoom) {
	o = o.resolved()
	if effect := r.k.log("BF.RESERVE", r.key).float(o.Error).integer(o.Capacity); o.NonScaling {
		effect.text("NONSCALING")
	} else {
		effect.text("EXPANSION").integer(o.Expansion)
	}
}

// BFReserve makes an empty Bloom filter, or returns [ErrFilterExists]. One that would pass [MaxFilterBytes] gives [ErrTooLong].
func (c *commands) BFReserve(key string, errorRate float64, capacity int64) error {
	return c.BFReserveWithArgs(key, BFReserveOptions{Error: errorRate, Capacity: capacity})
}

// BFReserveExpansion is [DB.BFReserve] for a filter that grows by another factor than 2.
func (c *commands) BFReserveExpansion(key string, errorRate float64, capacity, expansion int64) error {
	return c.BFReserveWithArgs(key, BFReserveOptions{Error: errorRate, Capacity: capacity, Expansion: expansion})
}

// BFReserveNonScaling is [DB.BFReserve] for a filter that never grows.
func (c *commands) BFReserveNonScaling(key string, errorRate float64, capacity int64) error {
	return c.BFReserveWithArgs(key, BFReserveOptions{Error: errorRate, Capacity: capacity, NonScaling: true})
}

// BFReserveWithArgs is [DB.BFReserve] with every option.
func (c *commands) BFReserveWithArgs(key string, options BFReserveOptions) error {
	if err := options.validate(); err != nil {
		return err
	}
	return blooms.reserve(c, key, "bf.reserve", options.create, options.log)
}

// BFAdd adds an element to a Bloom filter, which it makes if need be, and reports whether the element was certainly new.
func (c *commands) BFAdd(key, element string) (bool, error) {
	var added [1]bool
	_, err := c.addToBloom(added[:], key, BFInsertOptions{}, []string{element})
	return added[0], err
}

// BFMAdd is [DB.BFAdd] for several elements. If the filter fills up, it returns
// [ErrFilterFull] with the results for the elements before that one, which stay.
func (c *commands) BFMAdd(key string, elements ...string) ([]bool, error) {
	return c.BFInsert(key, BFInsertOptions{}, elements...)
}

// BFInsert is [DB.BFMAdd] that says how to make the filter.
func (c *commands) BFInsert(key string, options BFInsertOptions, elements ...string) ([]bool, error) {
	added := make([]bool, len(elements))
	n, err := c.addToBloom(added, key, options, elements)
	if err != nil && !errors.Is(err, ErrFilterFull) {
		return nil, err
	}
	return added[:n], err
}

// addToBloom fills added with a result for each element, and returns how many it got through.
func (c *commands) addToBloom(added []bool, key string, o BFInsertOptions, elements []string) (n int, err error) {
	shape := BFReserveOptions{o.Capacity, o.Error, o.Expansion, o.NonScaling}
	if len(elements) == 0 {
		return 0, errNoElements
	}
	if err := shape.validate(); err != nil {
		return 0, err
	}
	err = blooms.change(c, key, "bf.add", func(f *object.Bloom, r *filterRoom) (_ *object.Bloom, err error) {
		if f == nil && o.NoCreate {
			return nil, ErrNotFound
		}
		if f == nil {
			if f, err = shape.create(r); err != nil {
				return nil, err
			}
		}
		before := f.Len()
		results, err := f.AddAll(added[:0], elements, r.gate)
		if n = len(results); errors.Is(err, bloom.ErrFull) {
			err = ErrFilterFull
		}
		if f.Len() == before {
			return nil, err
		}
		if r.k.entry == nil {
			shape.log(r)
		}
		r.k.log("BF.MADD", key).text(elements[:n]...)
		return f, err
	})
	return n, err
}

// BFExists reports whether an element may have been added to a Bloom filter. False is certain.
func (c *commands) BFExists(key, element string) (bool, error) { return blooms.exists(c, key, element) }

// BFMExists is [DB.BFExists] for several elements.
func (c *commands) BFMExists(key string, elements ...string) ([]bool, error) {
	return blooms.existEach(c, key, elements)
}

// BFCard returns how many elements were certainly new when they were added.
func (c *commands) BFCard(key string) (int64, error) {
	info, err := c.BFInfo(key)
	return info.ItemsInserted, ignoreMissing(err)
}

// BFInfo describes a Bloom filter.
type BFInfo struct {
	Capacity      int64 // of all its stages
	Size          int64 // in bytes
	Filters       int64 // its stages
	ItemsInserted int64
	ExpansionRate int64 // 0 if it never grows
}

// BFInfo describes a Bloom filter, or returns [ErrNotFound].
func (c *commands) BFInfo(key string) (info BFInfo, err error) {
	err = blooms.view(c, key, func(f *object.Bloom) error {
		info = BFInfo{int64(f.Capacity()), int64(f.MemoryUsage()), int64(f.Stages()), int64(f.Len()), int64(f.Expansion())}
		return nil
	})
	return info, err
}

// BFScanDump returns a chunk, of at most 4 MiB, of a Bloom filter that nothing writes to meanwhile.
// Start with iterator 0. The format is marrow's own. A missing key gives [ErrNotFound].
func (c *commands) BFScanDump(key string, iterator int64) (ScanDump, error) {
	return blooms.scanDump(c, key, iterator)
}

// BFLoadChunk restores a chunk from [DB.BFScanDump]. The first makes the filter, in place of any Bloom filter under the key.
func (c *commands) BFLoadChunk(key string, iterator int64, data string) error {
	return blooms.loadChunk(c, key, "BF.LOADCHUNK", "bf.loadchunk", iterator, data, func() *object.Bloom { return new(object.Bloom) })
}
