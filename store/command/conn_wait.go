package command

import (
	"context"
	"errors"
)

// Why a wait was cut short.
var (
	errHungUp    = errors.New("the client is gone")
	errTimedOut  = errors.New("CLIENT UNBLOCK TIMEOUT")
	errUnblocked = errors.New("CLIENT UNBLOCK ERROR")
)

// A wait is a command's time spent blocked or paused.
type wait struct {
	ctx    context.Context
	cancel context.CancelCauseFunc
	resume func()
	paused bool
	later  []Reply // pushes that must follow the command's reply; the Conn's lock guards it
}

// beginWait returns a wait that also ends if the client leaves or is killed.
func (c *Conn) beginWait(parent context.Context, paused bool) *wait {
	w := &wait{paused: paused}
	w.ctx, w.cancel = context.WithCancelCause(parent)
	c.setWait(w)
	if c.closed.Load() {
		w.cancel(errHungUp)
	}
	c.flushBroadcasts()
	w.resume = c.transport.Block(func() { w.cancel(errHungUp) })
	return w
}

func (c *Conn) endWait(w *wait) {
	c.setWait(nil)
	w.cancel(nil)
	w.resume()
	for _, message := range w.later {
		c.push(message)
	}
}

// postpone keeps a push until the client's wait is over, and reports false if there is none.
// A transport would send it at once, ahead of the reply of the command that caused it.
func (c *Conn) postpone(message Reply) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.wait != nil {
		c.wait.later = append(c.wait.later, message)
	}
	return c.wait != nil
}

func (c *Conn) setWait(w *wait) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.wait = w
}

func (c *Conn) currentWait() *wait {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.wait
}

// interrupt ends the client's wait from any goroutine, and reports whether it did. Only hanging up ends a pause.
func (c *Conn) interrupt(why error) bool {
	w := c.currentWait()
	if w == nil || w.ctx.Err() != nil || w.paused && !errors.Is(why, errHungUp) {
		return false
	}
	w.cancel(why)
	return true
}

// waiter is the context of a command that may block. It costs nothing unless the command does.
type waiter struct {
	context.Context
	conn    *Conn
	blocked *wait
	resumed func() // tells whoever ended a pause that this client's command is over, or blocked
}

// Block implements bridge.Blocker.
func (w *waiter) Block() context.Context {
	w.blocked = w.conn.beginWait(w.Context, false)
	w.announce()
	return w.blocked.ctx
}

func (w *waiter) announce() {
	if w.resumed != nil {
		w.resumed()
		w.resumed = nil
	}
}

// explain replaces the error of a command whose wait was cut short.
func (w *waiter) explain(reply Reply) Reply {
	if w.blocked == nil || !errors.Is(reply.Err(), context.Canceled) {
		return reply
	}
	switch why := context.Cause(w.blocked.ctx); {
	case errors.Is(why, errTimedOut):
		return NullArray()
	case errors.Is(why, errUnblocked):
		return Errorf("UNBLOCKED client unblocked via CLIENT UNBLOCK")
	case errors.Is(why, errHungUp):
		return errConnClosed
	}
	return reply
}

func (w *waiter) unblock() {
	if w.blocked != nil {
		w.conn.endWait(w.blocked)
		w.blocked = nil
	}
}

// settle follows the command, even one that panics.
func (w *waiter) settle() {
	w.unblock()
	w.announce()
	w.Context = nil
}
