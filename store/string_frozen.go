package store

import (
	"github.com/marrow/marrow/internal/mem"
	"github.com/marrow/marrow/internal/record"
	"github.com/marrow/marrow/object"
)

// frozen is a long string that has outlived its entry. A new key, or the gain or loss of
// a TTL, needs a new record; this leaves the bytes in the old one, which nobody writes to again.
type frozen struct {
	text string
	size int // of that record
}

// shortestFrozen is where a copy starts to cost more than the box that avoids it.
const shortestFrozen = 4096

func (f *frozen) Type() object.Type         { return object.TypeString }
func (f *frozen) Encoding() object.Encoding { return object.Raw }
func (f *frozen) Len() int                  { return len(f.text) }
func (f *frozen) MemoryUsage() int          { return mem.ScanSize(mem.SizeOf[frozen]()) + f.size }

// freeze returns an entry's value as one that entries can share, or nil if it is not a long string or is being edited.
func freeze(entry *record.Entry) *frozen {
	switch kind, value := entry.View(); {
	case kind == record.Boxed:
		f, _ := entry.Object().(*frozen)
		return f
	case !kind.IsString() || len(value) < shortestFrozen:
	case text{flat: mem.String(value)}.isSketch(): // even counting edits one, so each key would soon make a copy
	case len(entry.Key()) <= len(value)/16: // the old key stays too
		entry.Mark(entry.Usage(), true)
		return &frozen{mem.String(value), entry.Size()}
	}
	return nil
}

// reschedule is [record.Entry.SetDeadline] that does not copy a long string.
func reschedule(stock *mem.Stock, entry *record.Entry, deadline int64) {
	if entry.IsLong() && entry.HasDeadline() != (deadline != 0) {
		if f := freeze(entry); f != nil {
			usage := entry.Usage()
			*entry = record.NewBoxed(entry.Key(), f, deadline)
			entry.SetUsage(usage)
			return
		}
	}
	entry.SetDeadline(stock, deadline)
}
