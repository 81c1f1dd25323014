package store

import (
	"fmt"

	"github.com/marrow/marrow/dict"
	"github.com/marrow/marrow/internal/record"
	"github.com/marrow/marrow/object"
)

// Reason says why a key's value left the store.
type Reason uint8

// The reasons. Changing a value, as Incr or HSet does, removes nothing.
const (
	Deleted  Reason = iota + 1 // by a command, a flush, or the loss of its last item
	Replaced                   // by a command that stores a whole new value
	Expired
	Evicted

	// unreported is for a value that lives on, changed or under another name.
	unreported Reason = 0
)

func (r Reason) String() string {
	if r < Deleted || r > Evicted {
		return fmt.Sprintf("Reason(%d)", r)
	}
	return [...]string{"deleted", "replaced", "expired", "evicted"}[r-Deleted]
}

// Removal is what [Options.OnRemove] is told. The callback may keep all of it.
type Removal struct {
	DB     int
	Key    string
	Reason Reason
	Value  string       // if the key held a string
	Object object.Value // if it held anything else
}

// announce queues a Removal for an entry that is about to be dropped, and so will never change again.
func (e *engine) announce(sh *shard, sp *space, entry *record.Entry, why Reason) {
	switch why {
	case Expired:
		sh.expired++
	case Evicted:
		sh.evicted++
	}
	if why == unreported {
		return
	}
	if p := sp.unsaved.unpin(sh, entry); e.opts.OnRemove != nil {
		sh.errands = append(sh.errands, errand{removal: e.removalOf(sp.db, entry, why), unsaved: p})
	}
}

func (e *engine) removalOf(db int, entry *record.Entry, why Reason) Removal {
	removal := Removal{DB: db, Key: entry.Key(), Reason: why}
	if t, err := textOf(entry); err == nil {
		removal.Value = t.borrow()
	} else {
		removal.Object = e.objectOf(entry)
	}
	return removal
}

// flushed is a table that has left its database, and whose keys OnRemove has yet to hear of.
type flushed struct {
	table   dict.Table[record.Entry]
	db      int
	now     int64
	shard   *shard
	unsaved *backlog // of a snapshot that still reads the table
}

func (e *engine) reportFlushed(f *flushed) {
	if f.unsaved != nil {
		f.unsaved.complete(f.shard)
	}
	for entry := range f.table.All() {
		why := Deleted
		if overdue(entry.Deadline(), f.now) {
			why = Expired
		}
		e.tell(e.removalOf(f.db, entry, why))
	}
}

func (e *engine) tell(removal Removal) {
	e.letOut(removal.Object)
	e.opts.OnRemove(removal)
}

// errand is what a write leaves to do once its locks are released: one of these four.
type errand struct {
	serve   *audience
	pace    *spool // of a snapshot that has fallen behind
	flushed *flushed
	removal Removal

	unsaved *pin // the removal's value, if a snapshot has to read it first
}

// report runs errands. Blocked callers go first, so that a slow callback does not hold them up.
func (e *engine) report(errands []errand) {
	for i := 0; i < len(errands); i++ {
		if a := errands[i].serve; a != nil {
			errands = append(errands, e.serve(a)...)
		}
	}
	for i := range errands {
		switch errand := &errands[i]; {
		case errand.pace != nil:
			errand.pace.help()
		case errand.flushed != nil:
			e.reportFlushed(errand.flushed)
		case errand.serve == nil:
			if errand.unsaved != nil && errand.removal.Object != nil {
				errand.unsaved.save()
			}
			e.tell(errand.removal)
		}
	}
}
