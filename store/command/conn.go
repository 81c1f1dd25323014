package command

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"github.com/marrow/marrow/internal/bridge"
	"github.com/marrow/marrow/internal/pubsub"
	"github.com/marrow/marrow/store"
)

// Conn is one client's state, for one goroutine at a time. Close it when done.
type Conn struct {
	engine     *Engine
	id         uint64
	opened     time.Time
	transport  Transport
	subscriber *pubsub.Subscriber
	password   func() string

	// Only the Conn's own goroutine uses these.
	call          Call // of the command that the client sent
	queuedCall    Call // of those that EXEC runs
	waiter        waiter
	transaction   transaction
	broadcasts    []string        // keys that the running command has changed, for clients that track prefixes
	settled       bridge.Position // how much of the debt has been waited for
	replies       replyMode
	authenticated bool
	busy          bool // a gate has said that the store is held for long

	// Any goroutine may read these.
	debt        bridge.Debt
	closed      atomic.Bool
	resp3       atomic.Bool
	subscribed  atomic.Bool
	lastCommand atomic.Pointer[Spec]
	lastActive  atomic.Int64 // seconds of the Engine's uptime
	commands    atomic.Int64

	// The Conn's goroutine holds mu to change the profile, and others to read it. Nothing is called under it.
	mu sync.Mutex
	profile
	wait *wait
}

// profile is what changes seldom, and other clients can see.
type profile struct {
	name, libName, libVersion string

	db, watched               int
	watch                     *store.Watch // only to ask whether it is spoiled
	noEvict, noTouch, monitor bool
	tracking                  tracking
}

// lastClientID is shared by all Engines, since those on one store hear of each other's writes by ID.
var lastClientID atomic.Uint64

// Conn returns a new connection for Go code to call. Its pushes wait for [Conn.Receive].
func (e *Engine) Conn() *Conn { return e.Attach(nil, nil) }

// Attach returns a connection whose client is at the far end of a transport. If password is
// not nil and returns more than "", the client must give that to AUTH or HELLO first.
func (e *Engine) Attach(t Transport, password func() string) *Conn {
	c := &Conn{engine: e, id: lastClientID.Add(1), opened: time.Now(), transport: t, password: password}
	if t == nil {
		c.transport = &mailbox{conn: c}
	}
	if password == nil {
		c.password = func() string { return "" }
	}
	c.subscriber = e.hub().Join(c.deliver)
	c.call, c.waiter = Call{engine: e, conn: c}, waiter{conn: c}
	c.authenticated = c.password() == ""
	c.lastActive.Store(int64(e.uptime.Now() / time.Second))
	c.use(e.db)
	e.clients.add(c)
	return c
}

// use selects a database, through a view of the Conn's own.
func (c *Conn) use(db *store.DB) {
	view := *db
	c.call.DB = &view
	c.sign(&view)
	c.edit(func(p *profile) { p.db = view.Index() })
}

// sign marks a view's reads and writes as this client's.
func (c *Conn) sign(db *store.DB) {
	bridge.SetCaller(db, bridge.Caller{ID: c.id, NoTouch: c.noTouch, Debt: &c.debt})
}

func (c *Conn) edit(change func(*profile)) {
	c.mu.Lock()
	defer c.mu.Unlock()
	change(&c.profile)
}

// describe is how other goroutines read the profile.
func (c *Conn) describe() profile {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.profile
}

func (c *Conn) identity() (addr, name string) { return c.transport.Describe().Addr, c.name }

// Do runs a command, and waits for the store's log if it has one. An error reply is returned
// as an [Error] too. After QUIT, CLIENT KILL or [Conn.Close], that error matches [store.ErrClosed].
func (c *Conn) Do(ctx context.Context, args ...string) (Reply, error) {
	reply := c.Pipeline(ctx, args)
	if c.Unsettled() {
		reply = unless(c.Settle(), reply)
	}
	return reply, reply.Err()
}

// Selected returns the index of the connection's database.
func (c *Conn) Selected() int { return c.call.DB.Index() }

// InMulti reports whether the connection is queuing commands for EXEC.
func (c *Conn) InMulti() bool { return c.transaction.open }

// Protocol returns 2 or 3.
func (c *Conn) Protocol() int { return 2 + int(oneIf(c.resp3.Load())) }

// Authenticated reports whether the client may run commands.
func (c *Conn) Authenticated() bool { return c.authenticated || c.password() == "" }

// AwaitsPushes reports whether the client is a subscriber or a monitor. Any goroutine may ask.
func (c *Conn) AwaitsPushes() bool { return c.isSubscribed() || c.describe().monitor }

func (c *Conn) isSubscribed() bool { return c.subscribed.Load() }

// Retained returns about how many bytes the client's queued commands, watches and subscriptions hold.
func (c *Conn) Retained() int64 {
	return c.transaction.bytes + c.transaction.watchBytes + c.subscriber.MemoryUsage()
}

// Close ends the connection's watches, subscriptions and tracking. A second call does nothing.
func (c *Conn) Close() {
	c.debt.Close()
	c.retire()
	c.release()
	if m, ok := c.transport.(*mailbox); ok {
		m.Close(false)
	}
}

// release lets go of all that the client has registered with the store and the Engine.
func (c *Conn) release() {
	c.discard()
	c.stopTracking()
	c.stopMonitoring()
	c.subscriber.Leave()
	c.subscribed.Store(false)
}

// retire makes the client vanish at once, from any goroutine. Its own must still call Close.
func (c *Conn) retire() {
	c.closed.Store(true)
	c.engine.clients.remove(c)
	c.subscriber.Leave()
	c.interrupt(errHungUp)
}

// hangUp ends the connection from any goroutine, with flush after the running command's reply.
func (c *Conn) hangUp(flush bool) {
	c.transport.Close(flush) // first, so that it does not send the error of a wait that is cut short
	c.retire()
}

func (c *Conn) push(message Reply) { c.transport.Push(message, c.Protocol()) }
