package rdb

import (
	"encoding"
	"strings"

	"github.com/marrow/marrow/object"
)

// cannotHold fails, or if the caller has asked for that, lists what is then passed over.
func (d *decoder) cannotHold(feature Feature, name string) {
	switch u := (Unsupported{feature, name, d.db, d.key()}); {
	case d.err != nil:
	case d.skip:
		d.skipped = append(d.skipped, u)
	default:
		d.fail(&u)
	}
}

func (d *decoder) module() object.Value {
	var filter interface {
		object.Value
		encoding.BinaryUnmarshaler
	}
	switch id := moduleID(d.number()); id {
	case bloomModule:
		filter = new(object.Bloom)
	case cuckooModule:
		filter = new(object.Cuckoo)
	default:
		d.cannotHold(ModuleValue, id.name())
	}
	if data := d.moduleData(); d.building() {
		d.check(filter.UnmarshalBinary(data))
	}
	return filter
}

// moduleData reads what a module has saved, and returns its strings end to end.
func (d *decoder) moduleData() (data []byte) {
	for d.err == nil {
		switch next := d.number(); next {
		case moduleEnd:
			return data
		case moduleSigned, moduleUnsigned:
			d.number()
		case moduleFloat:
			d.take(4)
		case moduleDouble:
			d.take(8)
		case moduleString:
			d.scratch = d.scratch[:0]
			if piece := d.blob(); !d.skim {
				data = append(data, piece...)
			}
		default:
			d.corrupt("unknown tag %d in a module's data", next)
		}
	}
	return nil
}

// array passes over the array type of Redis 8.8.
func (d *decoder) array() {
	const longText, integer, float, shortText = 0, 1, 2, 3
	d.cannotHold(Array, "")
	n := d.size()
	if hasCursor := d.number() != 0; hasCursor {
		d.number()
	}
	for d.more(&n) {
		switch _, tag := d.number(), d.number(); tag {
		case longText, shortText:
			d.blob()
		case integer, float:
			d.take(8)
		default:
			d.corrupt("unknown tag %d in an array", tag)
		}
	}
}

// keyMeta passes over what modules have attached to the next key. It returns the names of those that say it matters.
func (d *decoder) keyMeta() (needed []string) {
	const mayIgnore, nameShift, nameLen = 1, 8, 4
	for n := d.size(); d.more(&n); d.moduleData() {
		if class := le.Uint32(d.fixed(4)); class&mayIgnore == 0 {
			needed = append(needed, "META-"+spell(uint64(class>>nameShift), nameLen))
		}
	}
	return needed
}

// libraryName finds the name in a function library's first line: "#!lua name=mylib".
func libraryName(source string) string {
	const prefix = "name="
	line, _, _ := strings.Cut(source, "\n")
	for word := range strings.FieldsSeq(line) {
		if word = strings.Trim(word, `"'`); len(word) > len(prefix) && strings.EqualFold(word[:len(prefix)], prefix) {
			return strings.Clone(strings.Trim(word[len(prefix):], `"'`))
		}
	}
	return ""
}

// earlyLibrary passes over a function library as the release candidates of Redis 7.0 wrote it.
func (d *decoder) earlyLibrary() {
	d.cannotHold(FunctionLibrary, d.note())
	d.blob() // the engine
	if hasDescription := d.number() != 0; hasDescription {
		d.blob()
	}
	d.blob()
}
