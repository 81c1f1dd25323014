package vm

import (
	"fmt"
	"iter"

	lua "github.com/yuin/gopher-lua"
)

const maxSpareThreads = 8

var coroutineOptions = lua.Options{
	CallStackSize: maxFrames, MinimizeStackMemory: true,
	RegistrySize: 128, RegistryGrowStep: 1 << 11, RegistryMaxSize: 1 << 16,
}

const (
	suspended = "suspended"
	running   = "running"
	normal    = "normal"
	dead      = "dead"
)

// A Coroutine runs on a goroutine of its own, so yielding is an ordinary call to the interpreter.
// The goroutine ends with the script, or sooner if nothing refers to the coroutine.
type Coroutine struct {
	body    *lua.LFunction
	status  string
	thread  *lua.LState // holds the values that pass in and out
	nesting int         // the only depth at which it may yield
	failure *Error

	resume func() (struct{}, bool)
	yield  func(struct{}) bool
	cancel func()
}

// NewCoroutine returns a coroutine that will run body.
func NewCoroutine(body *lua.LFunction) *Coroutine { return &Coroutine{body: body, status: suspended} }

// Type implements [lua.LValue].
func (*Coroutine) Type() lua.LValueType { return lua.LTThread }

func (co *Coroutine) String() string { return fmt.Sprintf("thread: %p", co) }

// Status is coroutine.status.
func (co *Coroutine) Status() string { return co.status }

// Running returns the running coroutine, or nil.
func (m *VM) Running() *Coroutine { return m.current }

// Resume runs co with the top nargs values. It pushes what co yields or returns, and gives
// their number; or else it gives the value of an error.
func (c Call) Resume(co *Coroutine, nargs int) (results int, failure lua.LValue) {
	if co.status != suspended {
		return 0, lua.LString("cannot resume " + co.status + " coroutine")
	}
	if nargs > MaxResults {
		c.Fail("too many arguments to resume")
	}
	if co.thread == nil {
		c.launch(co)
	}
	c.nest()
	c.L.XMoveTo(co.thread, nargs)
	alive := c.switchTo(co)
	c.nesting--
	if c.stopped != nil {
		c.Stop(c.stopped)
	}
	results = co.thread.GetTop()
	co.thread.XMoveTo(c.L, results)
	if !alive {
		c.discard(co)
	}
	if co.failure != nil {
		failure, co.failure = co.failure.Value, nil
	}
	return results, failure
}

// switchTo runs co until it yields or ends, and reports whether it yielded.
func (m *VM) switchTo(co *Coroutine) bool {
	resumer, nesting := m.current, m.nesting
	if resumer != nil {
		resumer.status = normal
	}
	m.current, co.status, co.nesting = co, running, nesting
	_, alive := co.resume()
	m.current, co.status, m.nesting = resumer, suspended, nesting
	if resumer != nil {
		resumer.status = running
	}
	return alive
}

func (m *VM) launch(co *Coroutine) {
	var thread *lua.LState
	if last := len(m.spare) - 1; last >= 0 {
		thread, m.spare = m.spare[last], m.spare[:last]
	} else {
		m.Reserve(goroutineSize + stackSize)
		thread, _ = m.main.NewThread()
		thread.SetContext(pacer{m})
	}
	co.thread = thread
	thread.Push(co.body)
	co.resume, co.cancel = iter.Pull(func(yield func(struct{}) bool) {
		co.yield = yield
		thread.Insert(guard, 1)
		co.failure = m.protect(thread, thread.GetTop()-1)
	})
	if m.coroutines == nil {
		m.coroutines = map[*Coroutine]struct{}{}
	}
	m.coroutines[co] = struct{}{}
}

// discard ends a coroutine that is not running. No Lua code runs meanwhile.
func (m *VM) discard(co *Coroutine) {
	nesting := m.nesting
	co.cancel()
	m.nesting = nesting
	if co.thread.SetTop(0); len(m.spare) < maxSpareThreads {
		m.spare = append(m.spare, co.thread)
	}
	*co = Coroutine{body: co.body, status: dead, failure: co.failure}
	delete(m.coroutines, co)
}

// Yield suspends the running coroutine with the call's arguments. It leaves those of the
// next resume on the stack, and returns their number.
func (c Call) Yield() int {
	co := c.current
	if co == nil || c.nesting != co.nesting {
		Throw(lua.LString("attempt to yield across metamethod/C-call boundary"))
	}
	if !co.yield(struct{}{}) {
		Throw(lua.LNil)
	}
	return c.L.GetTop()
}
