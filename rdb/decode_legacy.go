package rdb

import (
	"math"

	"github.com/marrow/marrow/internal/mem"
	"github.com/marrow/marrow/internal/num"
	"github.com/marrow/marrow/listpack"
	"github.com/marrow/marrow/object"
	"github.com/marrow/marrow/ziplist"
)

// ziplistItems reads a ziplist, and lends visit its items.
func (d *decoder) ziplistItems(visit func(string)) {
	stored := d.blob()
	if !d.building() {
		return
	}
	list, err := ziplist.FromBytes(stored)
	if d.check(err); err != nil {
		return
	}
	var item []byte
	for e := range list.All() {
		item = e.AppendTo(item[:0])
		visit(mem.String(item))
	}
}

// ziplist reads a ziplist, and returns it as a listpack.
func (d *decoder) ziplist() []byte {
	var pack listpack.List
	d.ziplistItems(func(item string) {
		if !pack.Append(item) {
			d.corrupt("a ziplist is too large")
		}
	})
	return pack.Bytes()
}

// zipmap reads the small hash of Redis 2.4: a count, the pairs, and an end marker.
// A value's length is followed by the number of unused bytes that lie after the value.
func (d *decoder) zipmap() object.Value {
	const long, end = 254, 255
	z := input{buf: d.blob()}
	if !d.building() {
		return nil
	}
	length := func(first byte) int {
		if first < long {
			return int(first)
		}
		n := z.bounded(uint64(le.Uint32(z.fixed(4))))
		if first == end || n < long {
			z.corrupt("a bad length")
		}
		return n
	}
	hash, said, n := object.BuildHash(d.cfg, 0, false), int(z.byte()), 0
	for first := z.byte(); first != end && z.err == nil; first = z.byte() {
		field := z.take(length(first))
		size, unused := length(z.byte()), int(z.byte())
		z.check(hash.Add(mem.String(field), mem.String(z.take(size)), 0))
		z.take(unused)
		n++
	}
	if z.err != nil || z.at != len(z.buf) || said < long && said != n {
		d.corrupt("a malformed zipmap")
	}
	return hash.Hash()
}

// textScore reads a score as versions up to 7 have it.
func (d *decoder) textScore() float64 {
	const notANumber, plusInfinity, minusInfinity = 253, 254, 255
	switch n := d.byte(); n {
	case notANumber:
		return math.NaN()
	case plusInfinity:
		return math.Inf(1)
	case minusInfinity:
		return math.Inf(-1)
	default:
		score, ok := num.ParseScore(mem.String(d.take(int(n))))
		if !ok {
			d.corrupt("a score is not a number")
		}
		return score
	}
}
