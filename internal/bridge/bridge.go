// Package bridge lets marrow's own attachments reach into a store, so that
// store.DB exports nothing for their sake.
package bridge

import (
	"context"

	"github.com/marrow/marrow/internal/pubsub"
)

// Engine is the inside of one store. Its methods take no shard lock, so they work inside a transaction.
type Engine interface {
	// PubSub returns the store's channels.
	PubSub() *pubsub.Hub
	// Observe tells o of every later change, until stop is called. A call in progress may outlast stop.
	Observe(o Observer) (stop func())
	// Hold stops the store from removing keys unless a write needs it to: sweeps and reads free
	// no expired key, and a lowered limit waits for the next growing write or change of options.
	Hold() (release func())
	// Journal returns what takes the store's effects, or nil.
	Journal() Journal
	// Refuse makes the writes and transactions that start from now on fail with err. Nil allows them again.
	Refuse(err error)
	// Refusal returns the error that a write would get because of the log or of Refuse, or nil.
	Refusal() error
	// InterceptClose makes DB.Close call closer, and returns what it would have done. Nobody else has the store yet.
	InterceptClose(closer func() error) (closeStore func())
	// Replays reports whether a caller's commands come from a log or from a primary.
	Replays(Caller) bool
}

// Observer hears of changes while their locks are held. It must not block, or use the store.
type Observer interface {
	// KeyChanged follows a write, an expiry or an eviction. The key is borrowed.
	// The caller is the ID of the view that wrote, or 0.
	KeyChanged(db int, key string, caller uint64)
	// Flushed follows a change to whole databases: a flush or a swap.
	Flushed()
}

// Caller describes whoever uses a view. Transactions and views made from that one inherit it.
type Caller struct {
	ID      uint64
	NoTouch bool // its reads do not count toward eviction
	// SeesExpired shows it the keys that have expired but are not yet freed. It needs NoTouch, and must not write.
	SeesExpired bool
	// Primary is the one that writes to a [Follower].
	Primary bool
	// Debt, unless nil, notes what its writes would have waited for. Whoever acknowledges them waits first.
	Debt *Debt
}

// Anchor is embedded in every view of a store.
type Anchor struct {
	engine Engine
	caller Caller
}

// NewAnchor returns the anchor of a store's first view.
func NewAnchor(e Engine) Anchor { return Anchor{engine: e} }

func (a *Anchor) bridged() *Anchor { return a }

// View is a *store.DB or a *store.Tx.
type View interface{ bridged() *Anchor }

// EngineOf returns the store behind a view.
func EngineOf(v View) Engine { return v.bridged().engine }

// Replaying is [Engine.Replays] for a view's caller.
func Replaying(v View) bool { return EngineOf(v).Replays(v.bridged().caller) }

// SetCaller marks a view that no other goroutine is using.
func SetCaller(v View, c Caller) { v.bridged().caller = c }

// CallerAt returns what [SetCaller] set.
func CallerAt(a *Anchor) Caller { return a.caller }

// Blocker is a context that wants to know when a blocking command really has to wait.
type Blocker interface {
	context.Context
	// Block is called at most once a command, with no lock held. It returns the context to wait under.
	Block() context.Context
}
