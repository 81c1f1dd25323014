package store

import "github.com/marrow/marrow/internal/bridge"

// Batch calls fn with a view whose writes do not wait for the store's log, and then waits once for them
// all, so that a bulk load pays for one fsync. Many goroutines may share the view until fn returns.
//
// It is no transaction: others see each write at once, those made before an error
// stay, and a crash before Batch returns may keep only the earlier ones.
func (db *DB) Batch(fn func(b *DB) error) error {
	if fn == nil {
		return invalid("the batch's function is nil")
	}
	view, debt := &DB{db.commands}, new(bridge.Debt)
	defer debt.Close()
	caller := db.caller()
	view.owner, caller.Debt = false, debt
	bridge.SetCaller(view, caller)
	err := fn(view)
	debt.Close()
	return db.acknowledge(debt.Position(), err)
}
