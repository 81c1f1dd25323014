package command

import (
	"context"
	"slices"
	"sync"

	"github.com/marrow/marrow/internal/bridge"
	"github.com/marrow/marrow/store"
)

// Call is one run of a command. It is reused once [Spec.Run] returns.
type Call struct {
	Context context.Context
	// DB is the selected database. With InTx it stands for the transaction, takes no locks, and ends with it.
	DB   *store.DB
	InTx bool
	// Args starts with the command's name, and has passed the check of arity.
	// The slice is reused, so a reply must not keep it; nothing else may keep its strings.
	Args []string
	Spec *Spec
	// RESP3 asks for the shapes that differ from RESP2's, such as nested pairs of member and score.
	RESP3 bool
	// InScript is set by a script for its own calls, which Redis keeps repeatable.
	InScript bool

	engine *Engine // under Do, one that has only the table
	conn   *Conn   // nil under Do
}

// Do runs one command on a database or inside a transaction, and returns its reply. An error
// reply is returned as an [Error] too. A null is no error; see [Reply.IsNull]. Replies
// have RESP2's shapes. The context ends a blocking command's wait. If the store has
// a log, a write returns once that has made it safe, as a typed call does.
//
// Commands that change a connection's state, such as SELECT and MULTI, need a [Conn].
func Do[T *store.DB | *store.Tx](ctx context.Context, db T, args ...string) (reply Reply, err error) {
	detached.once.Do(startDetached)
	switch spec := detached.engine.table.lookup(args); {
	case spec != nil && len(args) == 2 && spec.unary != nil:
		reply = spec.unary((*store.DB)(db), args[1])
	case spec != nil && len(args) == 3 && spec.binary != nil:
		reply = spec.binary((*store.DB)(db), args[1], args[2])
	case spec != nil && len(args) == 4 && spec.ternary != nil:
		reply = spec.ternary((*store.DB)(db), args[1], args[2], args[3])
	case !spec.runs(len(args)) || spec.Flags&Stateful != 0:
		reply = refuseDetached(args)
	default:
		_, inTx := any(db).(*store.Tx)
		reply = spec.runDetached(ctx, (*store.DB)(db), inTx, args)
	}
	if reply.IsError() {
		err = reply.Err()
	}
	return reply, err
}

// detached is what [Do] has in place of an Engine.
var detached struct {
	once   sync.Once
	engine *Engine
	calls  sync.Pool
}

func startDetached() {
	detached.engine = New(nil)
	detached.calls.New = func() any { return &Call{engine: detached.engine} }
}

func refuseDetached(args []string) Reply {
	spec, refusal := detached.engine.table.find(slices.Clone(args))
	if refusal.IsError() {
		return refusal
	}
	return Errorf("ERR '%s' needs a connection: use Engine.Conn", spec.Name)
}

// runDetached copies the arguments, so that the caller's slice can stay on its stack.
func (s *Spec) runDetached(ctx context.Context, db *store.DB, inTx bool, args []string) Reply {
	const mostKept = 1024
	c := detached.calls.Get().(*Call)
	c.Context, c.DB, c.InTx, c.Spec = ctx, db, inTx, s
	c.Args = append(c.Args, args...)
	own := c.Args
	reply := s.Run(c)
	clear(own)
	if c.Context, c.DB, c.Args = nil, nil, own[:0]; len(own) <= mostKept {
		detached.calls.Put(c)
	}
	return reply
}

// Keys returns the keys that the call names. They are borrowed, as its arguments are.
func (c *Call) Keys() []string {
	keys, _ := c.Spec.appendKeys(nil, c.Args)
	return keys
}

// replaying reports whether the call comes from a log, where Redis writes some forms that it refuses from clients.
func (c *Call) replaying() bool { return bridge.Replaying(c.DB) }

// effects returns the command's flags, without those of writing if this call is sure not to.
func (c *Call) effects() Flag {
	if c.Spec.Writes != nil && !c.Spec.Writes(c.Args) {
		return c.Spec.Flags &^ (Write | MayReplicate)
	}
	return c.Spec.Flags
}
