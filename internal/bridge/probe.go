package bridge

import (
	"github.com/marrow/marrow/internal/expiry"
	"github.com/marrow/marrow/rdb"
)

// Probe lets a lesson watch the table of database 0 in a store's first shard, and
// do by hand what the store does in the background. It must not be used inside a transaction.
type Probe interface {
	// Regions returns the deadline index, in order of position.
	Regions() []ProbedRegion
	// Sweep frees what has expired, as the timer would.
	Sweep()
	// Ranks returns each key's rank under the policy. The lowest goes first.
	Ranks() map[string]uint32
	// Cut starts a snapshot that has no walkers. Its Finish must follow.
	Cut(w *rdb.Writer) (ManualSnapshot, error)
}

// ProbedRegion is a region of the deadline index, and the keys that lie in it.
type ProbedRegion struct {
	expiry.Region
	Keys []string
}

// ManualSnapshot is a snapshot that only its owner's calls, and writes to the store, move on.
type ManualSnapshot interface {
	// Saved reports for each region whether its keys have been encoded.
	Saved() []bool
	// Step does what a walker does in one hold of the lock.
	Step()
	// Finish saves the rest. It does not close the writer.
	Finish() error
}

// ProbeOf returns the probe of a view's store.
func ProbeOf(v View) Probe { return EngineOf(v).(interface{ Probe() Probe }).Probe() }
