package command

import (
	"errors"
	"strings"
	"sync/atomic"

	"github.com/marrow/marrow/internal/bridge"
	"github.com/marrow/marrow/store"
)

const transactionFlags = NoScript | anyState | Stateful

var transactionCommands = []Spec{
	{Name: "multi", Arity: 1, Flags: transactionFlags | Fast | AllowBusy, Run: multi},
	{Name: "exec", Arity: 1, Flags: transactionFlags | SkipSlowlog, Run: exec},
	{Name: "discard", Arity: 1, Flags: transactionFlags | Fast | AllowBusy, Run: discard},
	{Name: "watch", Arity: -2, Flags: transactionFlags | Fast | AllowBusy, Keys: allKeys(peeks), Run: watch},
	{Name: "unwatch", Arity: 1, Flags: transactionFlags | Fast | AllowBusy, Run: unwatch},
}

// MaxQueued is how many bytes the commands between MULTI and EXEC may hold,
// counting 16 for each argument. One more is an error, and EXEC then aborts.
// It also bounds their replies: a large one that does not fit is replaced by an error.
const MaxQueued = 1 << 30

// smallReply is the size of a reply that EXEC always keeps, such as a count or an error.
const smallReply = 256

// textBlock is how much is allocated at a time for small arguments.
const textBlock = 512

var errReplyDropped = Errorf("ERR the command ran, but its reply was dropped: EXEC's would pass %d bytes", MaxQueued)

// transaction is a Conn's MULTI and WATCH.
type transaction struct {
	open, doomed bool
	queue        []queued
	args         []string        // of all the queue's commands
	text         strings.Builder // the block that holds the latest of them
	keys         []string
	flags        Flag // of any of them
	bytes        int64
	watch        *store.Watch
	watchBytes   int64

	shown atomic.Int64 // see [transaction.show]
}

type queued struct {
	spec *Spec
	end  int // in args
}

// runsAtOnce reports whether a command is one that MULTI does not queue.
func runsAtOnce(spec *Spec) bool {
	switch spec.Name {
	case "exec", "discard", "multi", "watch", "quit", "reset":
		return true
	}
	return false
}

// queues reports whether a command would join the queue.
func (c *Conn) queues(spec *Spec) bool { return c.transaction.open && !runsAtOnce(spec) }

// executes reports whether a command would run the queue.
func (c *Conn) executes(spec *Spec) bool { return c.transaction.open && spec.Name == "exec" }

// show tells CLIENT LIST of an open transaction. One word holds all, as each atomic store is slow.
func (t *transaction) show() { t.shown.Store(int64(len(t.queue)+1)<<32 | t.bytes) }

// describe returns how many commands are queued, or -1 outside MULTI, and their bytes. Any goroutine may ask.
func (t *transaction) describe() (commands, bytes int64) {
	shown := t.shown.Load()
	return shown>>32 - 1, shown & (1<<32 - 1)
}

func (t *transaction) doom() { t.doomed = t.open }

func multi(c *Call) Reply {
	t := &c.conn.transaction
	if t.open {
		return Errorf("ERR MULTI calls can not be nested")
	}
	t.open = true
	t.show()
	return OK()
}

func (c *Conn) enqueue(call *Call) Reply {
	t, length := &c.transaction, totalLen(call.Args)
	size := int64(length) + 16*int64(len(call.Args))
	if t.bytes+size > MaxQueued {
		return c.refuse(call, Errorf("ERR the transaction would hold more than %d bytes", MaxQueued))
	}
	if !t.doomed {
		t.add(call, length)
		t.bytes += size
		t.show()
	}
	return status("QUEUED")
}

// add copies a command's arguments. Replies may keep the copies, so their space is never reused.
func (t *transaction) add(call *Call, size int) {
	if t.text.Cap()-t.text.Len() < size {
		t.text.Reset()
		t.text.Grow(max(size, textBlock))
	}
	start := len(t.args)
	for _, arg := range call.Args {
		t.text.WriteString(arg)
		t.args = append(t.args, t.text.String()[t.text.Len()-len(arg):])
	}
	t.queue = append(t.queue, queued{call.Spec, len(t.args)})
	t.flags |= call.effects()
	var found bool
	if t.keys, found = call.Spec.appendKeys(t.keys, t.args[start:]); !found {
		t.flags |= WholeStore
	}
}

func exec(c *Call) Reply {
	conn, t := c.conn, &c.conn.transaction
	if !t.open {
		return Errorf("ERR EXEC without MULTI")
	}
	defer conn.discard()
	if t.doomed {
		return Errorf("EXECABORT Transaction discarded because of previous errors.")
	}
	defer followSelect(c)
	var replies []Reply
	err := t.lock(c.DB, func(tx *store.Tx) (err error) {
		if tx.Index() != c.DB.Index() { // the watch began in another database
			if tx, err = tx.Select(c.DB.Index()); err != nil {
				return err
			}
		}
		replies = conn.runQueue(tx)
		return nil
	})
	if errors.Is(err, store.ErrWatchFailed) {
		return NullArray()
	}
	return unless(err, Array(replies...))
}

// followSelect moves a client's own Call to the database that its queue has selected.
func followSelect(c *Call) {
	if index := c.conn.db; index != c.DB.Index() {
		selectIndex(c, index)
	}
}

// lock runs fn with as few shards locked as will do.
func (t *transaction) lock(db *store.DB, fn func(*store.Tx) error) error {
	w, whole := t.watch, t.flags&WholeStore != 0
	t.watch = nil // so that a queued UNWATCH finds nothing to do
	switch {
	case w != nil && whole:
		return w.AtomicAll(fn)
	case w != nil:
		return w.Atomic(t.keys, fn)
	case whole:
		return db.AtomicAll(fn)
	case len(t.keys) == 0:
		return db.Atomic([]string{""}, fn)
	}
	return db.Atomic(t.keys, fn)
}

func (c *Conn) runQueue(tx *store.Tx) []Reply {
	t, call := &c.transaction, &c.queuedCall
	bridge.Overdraw(tx) // it was admitted as a whole
	*call = c.call.Within(tx)
	defer func() { *call = Call{} }()
	call.RESP3 = c.call.RESP3
	c.sign(call.DB)
	replies, start, room := make([]Reply, len(t.queue)), 0, int64(MaxQueued)
	for i, q := range t.queue {
		reply := call.Run(q.spec, t.args[start:q.end:q.end])
		switch size := reply.Size(); {
		case reply.Kind() == KindNone:
			reply = OK() // an array can have no gaps
		case size <= smallReply:
		case size > room:
			reply = errReplyDropped
		default:
			room -= size
		}
		replies[i], start = reply, q.end
	}
	return replies
}

func discard(c *Call) Reply {
	if !c.conn.transaction.open {
		return Errorf("ERR DISCARD without MULTI")
	}
	c.conn.discard()
	return OK()
}

// discard ends MULTI and WATCH.
func (c *Conn) discard() {
	t := &c.transaction
	t.queue, t.args, t.keys = recycled(t.queue), recycled(t.args), recycled(t.keys)
	t.open, t.doomed, t.flags, t.bytes = false, false, 0, 0
	if t.text.Cap() > textBlock {
		t.text.Reset()
	}
	t.shown.Store(0)
	c.unwatch()
}

// recycled empties a slice, and keeps its memory if that is little.
func recycled[T any](s []T) []T {
	if cap(s) > 128 {
		return nil
	}
	clear(s)
	return s[:0]
}
