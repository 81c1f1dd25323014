package script

import (
	"strconv"

	lua "github.com/yuin/gopher-lua"

	"github.com/marrow/marrow/internal/num"
	"github.com/marrow/marrow/store"
	"github.com/marrow/marrow/store/command"
	"github.com/marrow/marrow/store/script/internal/numeral"
	"github.com/marrow/marrow/store/script/internal/vm"
)

// commandSteps is what one command counts for, besides its arguments and its reply.
const commandSteps = 128

// call is redis.call, and pcall is redis.pcall.
func call(c vm.Call) int  { return c.Host.(*runner).call(c, true) }
func pcall(c vm.Call) int { return c.Host.(*runner).call(c, false) }

func (r *runner) call(c vm.Call, raises bool) int {
	c.Work(commandSteps)
	words, problem := r.collect(c)
	if problem != "" {
		if raises {
			fail(problem)
		}
		return c.Return(errorTable(problem))
	}
	reply := r.dispatch(c, words)
	if clear(words); reply.IsError() {
		if r.lastError = reply; raises {
			vm.Throw(toLua(c, reply, false))
		}
	}
	if c.Ignored() {
		c.Work(reply.Len())
		return 0
	}
	return c.Return(toLua(c, reply, r.inner.RESP3))
}

// collect returns the call's arguments as a command's, or what is wrong with them.
func (r *runner) collect(c vm.Call) (words []string, problem string) {
	if c.N == 0 {
		return nil, "Please specify at least one argument for this redis lib call"
	}
	words = r.words[:0]
	var size int64
	for i := range c.N {
		switch arg := c.Arg(i + 1).(type) {
		case lua.LString:
			words, size = append(words, string(arg)), size+int64(len(arg))
		case lua.LNumber:
			words = append(words, numberWord(float64(arg)))
		default:
			clear(words)
			return nil, "Lua redis lib command arguments must be strings or integers"
		}
	}
	if c.Work(c.N + int(min(size>>6, 1<<30))); cap(words) <= vm.MaxResults {
		r.words = words
	}
	return words, ""
}

// numberWord keeps all of a number's digits, where Lua's own conversion would keep 14.
func numberWord(f float64) string {
	if n := numeral.Int64(f); float64(n) == f && -1<<62 <= n && n <= 1<<62 {
		return strconv.FormatInt(n, 10)
	}
	if name, ok := numeral.Special(f); ok {
		return name
	}
	return string(num.AppendScore(make([]byte, 0, num.MaxScoreLen), f))
}

var (
	errUnknown    = command.Errorf("ERR Unknown Redis command called from script")
	errArity      = command.Errorf("ERR Wrong number of args calling Redis command from script")
	errNotAllowed = command.Errorf("ERR This Redis command is not allowed from script")
	errReadOnly   = command.Errorf("ERR Write commands are not allowed from read-only scripts.")
)

// dispatch runs a command if the script may.
func (r *runner) dispatch(c vm.Call, words []string) command.Reply {
	spec, refusal := r.inner.Find(words)
	switch {
	case spec == nil:
		refusal = errUnknown
	case refusal.IsError():
		refusal = errArity
	case !r.inner.Scriptable(spec):
		refusal = errNotAllowed
	case r.readOnly && spec.Flags&(command.Write|command.MayReplicate) != 0:
		refusal = errReadOnly
	case r.full && spec.Flags&command.DenyOOM != 0 && !r.watch.wrote(): // once it has written, it may finish
		refusal = command.Fail(store.ErrOOM)
	default:
		if err := r.pace(spec, words); err != nil {
			c.Stop(err)
		}
		if spec.Flags&command.Write != 0 && !r.watch.mayWrite() {
			c.Stop(errKilled)
		}
		return r.inner.Run(spec, words)
	}
	return r.inner.Reject(spec, refusal)
}
