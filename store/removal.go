package store

import (
	"fmt"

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
	if e.opts.OnRemove == nil || why == unreported {
		return
	}
	removal := Removal{DB: sp.db, Key: entry.Key(), Reason: why}
	if t, err := textOf(entry); err == nil {
		removal.Value = t.borrow()
	} else {
		removal.Object = e.objectOf(entry)
	}
	sh.errands = append(sh.errands, errand{removal: removal})
}

// errand is what a write leaves to do once its locks are released: one of these three.
type errand struct {
	serve   *audience
	pace    *spool // of a snapshot that has fallen behind
	removal Removal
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
		case errand.serve == nil:
			e.letOut(errand.removal.Object)
			e.opts.OnRemove(errand.removal)
		}
	}
}
