package rdb

import (
	"fmt"
	"strings"
)

// scan reads until b is full, or the next key does not belong in it.
func (r *Reader) scan(b *Batch) {
	d := &r.dec
	if r.version == 0 {
		r.header()
	}
	for d.err == nil && !r.ended && d.at < batchSize && (len(b.keys) == 0 || d.db == b.DB && r.hint == 0) {
		stored, ok := r.record()
		if !ok {
			continue
		}
		if len(b.keys) == 0 {
			b.DB, b.SizeHint, r.hint = d.db, r.hint, 0
		}
		b.keys = append(b.keys, stored)
	}
}

func (r *Reader) header() {
	d := &r.dec
	magic := string(d.take(magicSize))
	for v := Version(1); v <= Valkey9; v++ {
		if v.readable() && magic == v.String() {
			r.version, d.valkey = v, v == Valkey9
			return
		}
	}
	if d.at = 0; strings.HasPrefix(magic, "REDIS") || strings.HasPrefix(magic, "VALKEY") {
		d.fail(fmt.Errorf("%w: %q is not %v to %v, or %v", ErrVersion, magic, Version(1), Latest, Valkey9))
	}
	d.fail(fmt.Errorf("%w: an RDB file does not start with %q", ErrVersion, magic))
}

// record skims a key with all that leads up to it, or reads one thing that is not a key.
func (r *Reader) record() (stored storedKey, isKey bool) {
	d := &r.dec
	var metadata []string
	for led := false; d.err == nil; led = true {
		switch op := d.byte(); {
		case op < opKeyMeta:
			stored.kind, stored.at = d.kind(op), d.at
			return stored, d.skimKey(stored.kind, metadata)
		case op == opDeadlineMs:
			stored.deadline = deadlineOf(d.time())
		case op == opDeadline:
			stored.deadline = max(1000*int64(int32(le.Uint32(d.fixed(4)))), 1)
		case op == opIdle:
			d.number()
		case op == opFrequency:
			d.byte()
		case op == opKeyMeta && !d.valkey:
			metadata = append(metadata, d.keyMeta()...)
		case led:
			d.corrupt("opcode %#x where a key should be", op)
		default:
			r.directive(op)
			return stored, false
		}
	}
	return stored, false
}

// skimKey passes over a name and a value, and reports whether they can be decoded.
func (d *decoder) skimKey(k kind, metadata []string) bool {
	at := d.at
	d.text()
	d.keyAt = at
	for _, name := range metadata {
		d.cannotHold(KeyMetadata, name)
	}
	skipped := len(d.skipped)
	d.value(k)
	d.keyAt = 0
	return d.err == nil && len(d.skipped) == skipped
}

// directive reads what follows an opcode that stands by itself.
func (r *Reader) directive(op byte) {
	switch d := &r.dec; op {
	case opSelect:
		db := d.number()
		if db > maxDB {
			d.corrupt("database %d", db)
		}
		if int(db) != d.db {
			d.db, r.hint = int(db), 0
		}
	case opSize:
		r.hint = int(min(d.number(), maxSize))
		d.number()
	case opAux:
		if name, value := d.note(), d.note(); d.err == nil {
			r.aux[name] = value
		}
	case opSlotInfo:
		_, _, _ = d.number(), d.number(), d.number()
	case opSlotImport:
		d.blob() // the job, and then its ranges of slots
		for n := d.size(); d.more(&n); {
			_, _ = d.number(), d.number()
		}
	case opFunction:
		d.cannotHold(FunctionLibrary, libraryName(d.note()))
	case opFunctionEarly:
		d.earlyLibrary()
	case opModuleAux:
		d.cannotHold(ModuleData, moduleID(d.number()).name())
		d.moduleData()
	case opEnd:
		r.trailer()
	}
}

func (r *Reader) trailer() {
	if r.ended = true; r.version < checksumSince {
		return
	}
	r.addToSum()
	if said := le.Uint64(r.dec.fixed(checksumSize)); said != 0 && said != r.sum { // zero: the writer kept none
		r.dec.at -= checksumSize
		r.dec.fail(ErrChecksum)
	}
}
