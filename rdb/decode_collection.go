package rdb

import (
	"math"

	"github.com/marrow/marrow/internal/mem"
	"github.com/marrow/marrow/object"
)

func (d *decoder) list(k kind) object.Value {
	n, list := 1, object.BuildList(d.cfg)
	if k != kindListZiplist {
		n = d.size()
	}
	for alone := n == 1; d.nextItem(&n); {
		switch k {
		case kindListNodes:
			container, stored := d.number(), d.blob()
			if alone && container == nodePacked {
				return load(d, &d.lent.list, object.LoadList, object.Listpack, stored)
			}
			d.listNode(&list, container, stored)
		case kindListZiplists:
			if packed := d.ziplist(); d.building() {
				d.check(list.AddListpack(packed))
			}
		case kindListZiplist:
			d.ziplistItems(list.Add)
		default:
			if item := d.text(); d.building() {
				list.Add(item)
			}
		}
	}
	if !d.building() {
		return nil
	}
	return list.List(k != kindListZiplist) // Redis leaves that one a quicklist
}

func (d *decoder) listNode(list *object.ListBuilder, container uint64, stored []byte) {
	switch {
	case container != nodePlain && container != nodePacked:
		d.corrupt("unknown list container %d", container)
	case !d.building():
	case container == nodePacked:
		d.check(list.AddListpack(stored))
	case len(stored) == 0:
		d.corrupt("an empty plain node")
	default:
		list.AddAlone(mem.String(stored))
	}
}

func (d *decoder) set() object.Value {
	n := d.size()
	set := object.BuildSet(d.cfg, d.room(n))
	for d.nextItem(&n) {
		if member := d.text(); d.building() {
			d.check(set.Add(member))
		}
	}
	if !d.building() {
		return nil
	}
	return set.Set()
}

func (d *decoder) zset(k kind) object.Value {
	n := d.size()
	zset := object.BuildZSet(d.cfg, d.room(n))
	for d.nextItem(&n) {
		if member, score := d.text(), d.score(k); d.building() {
			d.check(zset.Add(member, score))
		}
	}
	if !d.building() {
		return nil
	}
	value, err := zset.ZSet()
	d.check(err)
	return value
}

func (d *decoder) score(k kind) float64 {
	if k == kindZSetText {
		return d.textScore()
	}
	return math.Float64frombits(le.Uint64(d.fixed(8)))
}

// timing says how a hash's fields carry their deadlines.
type timing int

const (
	noDeadlines    timing = iota
	deadlineBefore        // a number, or 0
	delayBefore           // a number that counts from 1 at the hash's soonest deadline, or 0
	deadlineAfter         // a time, or -1
)

func (d *decoder) hash(t timing) object.Value {
	var soonest int64
	if t == delayBefore {
		soonest = d.time()
	}
	n := d.size()
	hash := object.BuildHash(d.cfg, d.room(n), t != noDeadlines)
	for d.nextItem(&n) {
		var deadline int64
		if t == deadlineBefore || t == delayBefore {
			deadline = int64(min(d.number(), math.MaxInt64))
		}
		if t == delayBefore && deadline != 0 {
			deadline = d.delayed(soonest, deadline)
		}
		field, value := d.text(), d.text()
		if t == deadlineAfter {
			deadline = min(deadlineOf(d.time()), object.MaxDeadline) // Valkey allows years beyond 4199
		}
		if d.building() {
			d.check(hash.Add(field, value, deadline))
		}
	}
	if !d.building() {
		return nil
	}
	return hash.Hash()
}

func (d *decoder) delayed(soonest, delay int64) int64 {
	if soonest < 0 || soonest > object.MaxDeadline || delay > object.MaxDeadline {
		d.corrupt("a field's deadline is out of range")
	}
	return max(soonest+delay-1, 1)
}

// deadlineOf turns a stored time into a deadline, where 0 means none and anything else is positive.
func deadlineOf(ms int64) int64 {
	if ms == noDeadline {
		return 0
	}
	return max(ms, 1)
}
