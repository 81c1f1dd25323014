package script

import (
	"fmt"
	"strings"
	"sync"
	"sync/atomic"

	lua "github.com/yuin/gopher-lua"

	"github.com/marrow/marrow/internal/bridge"
	"github.com/marrow/marrow/store"
	"github.com/marrow/marrow/store/command"
	"github.com/marrow/marrow/store/script/internal/vm"
)

// A request is one call for a script.
type request struct {
	caller     *command.Call
	program    *program
	keys, args []string
	readOnly   bool
}

// A runner runs scripts on one machine, one at a time.
type runner struct {
	opts   Options
	inputs vm.Inputs
	watch  watch
	built  atomic.Bool

	mu         sync.Mutex
	machine    *vm.VM // nil until needed
	keys, args *lua.LTable
	words      []string // of the current redis.call
	session
}

// A session is the state of the running script.
type session struct {
	request
	tx    *store.Tx
	inner command.Call // runs its commands
	full  bool         // the store was over its limit at the start, and the script may not add to it
	budget

	lastError command.Reply // of its commands
	reply     command.Reply
}

func (r *runner) init(opts Options) {
	r.opts, r.keys, r.args = opts, vm.NewInput(), vm.NewInput()
	r.inputs = vm.Inputs{"KEYS": r.keys, "ARGV": r.args}
	r.watch.uptime.Start()
	if opts.BusyThreshold > 0 {
		r.watch.threshold.Store(max(opts.BusyThreshold.Milliseconds(), 1))
	}
}

func (r *runner) run(req request) (reply command.Reply) {
	c, p := req.caller, req.program
	full := !req.readOnly && !p.allowOOM && c.DB.OverLimit()
	if full && p.declared {
		return c.Reject(c.Spec, command.Fail(store.ErrOOM))
	}
	r.watch.giveWay()
	err := c.DB.AtomicAll(func(tx *store.Tx) error {
		bridge.Overdraw(tx) // the script is refused a write only as Redis would refuse it
		r.mu.Lock()
		defer r.mu.Unlock()
		r.request, r.tx, r.inner, r.full = req, tx, c.Within(tx), full
		r.inner.InScript = true
		r.watch.begin()
		defer r.watch.end()
		reply = r.execute()
		r.session = session{}
		return nil
	})
	if err != nil {
		return command.Fail(err)
	}
	return reply
}

func (r *runner) execute() command.Reply {
	if r.machine == nil {
		r.machine = vm.New(library(), r.inputs, r)
		r.built.Store(true)
	}
	r.machine.Fill(r.keys, r.request.keys)
	r.machine.Fill(r.args, r.request.args)
	failure, reusable := r.machine.Run(r.program.chunk, r.opts.MaxMemory)
	if !reusable {
		r.machine = nil
	}
	if failure != nil {
		r.reply = r.explain(failure)
	}
	vm.Empty(r.keys)
	vm.Empty(r.args)
	return r.reply
}

// Finish implements [vm.Host].
func (r *runner) Finish(c vm.Call) { r.reply = r.toReply(c, c.Arg(1), 0) }

// explain returns the reply for a script that failed or was stopped.
func (r *runner) explain(failure *vm.Error) command.Reply {
	var where string
	if site := failure.Site; site.Line > 0 {
		where = fmt.Sprintf(" script: %s, on %s:%d.", r.program.sha, vm.CString(site.Chunk), site.Line)
	}
	if failure.Stopped != nil {
		return command.Fail(fmt.Errorf("%w%s%s", failure.Stopped, r.aftermath(failure.Stopped), where))
	}
	t, ok := failure.Value.(*lua.LTable)
	if !ok {
		text, ok := vm.ToString(failure.Value)
		if !ok {
			text = failure.Value.String()
		}
		return command.Errorf("ERR %s%s", vm.CString(text), where)
	}
	text, ok := vm.ToString(vm.Field(t, "err"))
	if !ok {
		text = "ERR unknown error"
	}
	return r.errorReply(t, vm.CString(text)+where)
}

// errorReply returns the reply for an error table, which may have come from a command.
func (r *runner) errorReply(t *lua.LTable, text string) command.Reply {
	text = strings.Trim(text, "\r\n")
	if lua.LVIsFalse(vm.Field(t, relayedField)) {
		return command.Errorf("%s", text)
	}
	if r.lastError.IsError() && strings.HasPrefix(text, r.lastError.Text()) {
		return r.lastError.Relayed(text)
	}
	return command.Errorf("").Relayed(text)
}
