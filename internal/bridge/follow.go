package bridge

import "github.com/marrow/marrow/rdb"

// UnknownSize is the size of a file that is still arriving.
const UnknownSize = -1

// Follower is a store that mirrors another. Only a [Caller] that is the Primary may write to it, and for
// that caller nothing expires. Others never see an expired key, but nor do they, or any sweep, free one.
type Follower interface {
	// Stage returns a place to load a new copy of the data, unseen. Close it when done.
	Stage() Stage
	// Own makes closing a *store.DB from Select close the store.
	Own(db View)
	// Halt frees every key, and makes all that follows a transaction which holds the whole store fail
	// with why. Close the store afterwards, which ends the waits of blocked callers and subscribers.
	Halt(tx View, why error)
}

// Stage holds keys that are not yet in their store.
type Stage interface {
	// Load is as in [Recovery], and also takes [UnknownSize].
	Load(file *rdb.Reader, size int64) error
	// Commit deletes the store's keys that are stale, or with nil all, and moves the staged keys in over
	// any that remain. The view is a transaction of the primary's that holds the whole store.
	// It takes constant time with nil, unless the store has OnRemove, and otherwise looks at every key.
	Commit(tx View, stale func(key string) bool)
	// View returns a *store.DB of the staged keys, whose caller is the primary.
	View() View
	Close()
}

type follower interface{ Follow(refusal error) Follower }

// Follow makes a follower of a store that has no limits, and that nobody else has yet. Others' writes get refusal.
func Follow(v View, refusal error) Follower { return EngineOf(v).(follower).Follow(refusal) }
