package command

import (
	"time"

	"github.com/marrow/marrow/internal/bridge"
	"github.com/marrow/marrow/store"
)

// A pause holds back the commands of every Conn. The lock of [clients] guards it.
type pause struct {
	all     bool // or only those that may write
	until   time.Time
	timer   *time.Timer
	release func() // lets the store expire and evict again
	over    chan struct{}
	held    []chan struct{} // each is closed when its client's command is over, or blocked
}

// catchUp is the longest that UNPAUSE waits for the commands that were held back, so that they come before the next.
const catchUp = 100 * time.Millisecond

func clientPause(c *Call) Reply {
	all := len(c.Args) == 3 || is(c.Args[3], "ALL")
	switch {
	case len(c.Args) > 4:
		return errSubcommandSyntax(c.Args)
	case !all && !is(c.Args[3], "WRITE"):
		return Errorf("ERR CLIENT PAUSE mode must be WRITE or ALL")
	}
	p := c.parse(2)
	length := p.millisTimeout(c)
	if p.failed() {
		return p.err
	}
	const century = 100 * 365 * 24 * time.Hour // a Duration holds little more
	if length > 0 {
		c.engine.beginPause(min(length, century), all)
	}
	return OK()
}

// beginPause keeps the later end and the stricter mode, if there is a pause already.
func (e *Engine) beginPause(length time.Duration, all bool) {
	cs, until := &e.clients, time.Now().Add(length)
	cs.mu.Lock()
	defer cs.mu.Unlock()
	p := cs.pause.Load()
	if p == nil {
		p = &pause{until: until, over: make(chan struct{}), release: bridge.EngineOf(e.db).Hold()}
		p.timer = time.AfterFunc(length, func() { e.endPause(false) })
		cs.pause.Store(p)
	}
	if p.all = p.all || all; until.After(p.until) {
		p.until = until
		p.timer.Reset(length)
	}
}

// Unpause ends any CLIENT PAUSE, which also keeps the store from expiring and
// evicting keys. Call it when done with an Engine whose store lives on.
func (e *Engine) Unpause() { e.endPause(true) }

// endPause returns the pause that it ended, or nil. It must not be called in a transaction.
func (e *Engine) endPause(early bool) *pause {
	p := e.clients.takePause(early)
	if p != nil {
		_ = e.db.Reconfigure(func(*store.Options) {}) // evicts what the pause kept; a closed store has nothing
	}
	return p
}

func (cs *clients) takePause(early bool) *pause {
	cs.mu.Lock()
	defer cs.mu.Unlock()
	p := cs.pause.Load()
	if p == nil || !early && time.Now().Before(p.until) { // it was made longer as the timer fired
		return nil
	}
	cs.pause.Store(nil)
	p.timer.Stop()
	p.release()
	close(p.over)
	return p
}

func clientUnpause(c *Call) Reply {
	if c.InTx {
		c.engine.clients.takePause(true)
	} else if p := c.engine.endPause(true); p != nil && len(p.held) > 0 {
		limit := time.NewTimer(catchUp)
		defer limit.Stop()
		for _, resumed := range p.held {
			select {
			case <-resumed:
			case <-limit.C:
				return OK()
			}
		}
	}
	return OK()
}

// sitOutPause waits until no pause holds a command back. It fails if the client leaves first.
func (c *Conn) sitOutPause(call *Call) Reply {
	for c.engine.clients.pause.Load() != nil {
		flags := call.effects()
		if c.executes(call.Spec) {
			flags |= c.transaction.flags
		}
		over := c.joinPause(flags&(Write|MayReplicate) != 0)
		if over == nil {
			break
		}
		w := c.beginWait(call.Context, true)
		select {
		case <-over:
		case <-w.ctx.Done():
		}
		err := w.ctx.Err()
		if c.endWait(w); err != nil {
			return Fail(err)
		}
		if reply := c.admit(call); reply.IsError() { // much may have changed
			return reply
		}
	}
	return Reply{}
}

// joinPause returns the channel to wait on, or nil if the command may run.
func (c *Conn) joinPause(writes bool) <-chan struct{} {
	c.waiter.announce()
	cs := &c.engine.clients
	cs.mu.Lock()
	defer cs.mu.Unlock()
	p := cs.pause.Load()
	if p == nil || !p.all && !writes {
		return nil
	}
	resumed := make(chan struct{})
	p.held, c.waiter.resumed = append(p.held, resumed), func() { close(resumed) }
	return p.over
}
