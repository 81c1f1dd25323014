package bench

import (
	"testing"

	lua "github.com/yuin/gopher-lua"

	"github.com/marrow/marrow/store"
)

// luaCases are scripts with their arguments. That of cjson is left out, as a bare interpreter has none.
var luaCases = []struct{ script, args string }{
	{"return", "0"}, {"read", "1 counter"}, {"swap", "1 counter 5"}, {"limiter", "1 bucket 10 1000000 1700000000"}, {"loop", "0"},
}

// BenchmarkLua times EVALSHA beside Redis, and beside the same script on gopher-lua alone.
func BenchmarkLua(b *testing.B) {
	st, heap := stage{marrow: newMarrowSide(b, store.Options{}), redis: newRedisSide(b)}, newCollector(b)
	for _, l := range luaCases {
		compare(b, l.script, []string{"marrow", "redis", "bare_gopher_lua"}, func(b *testing.B) []figures {
			c, _ := st.load(parseCase("scripting", "EVALSHA $"+l.script+".sha "+l.args, small))
			heap.collect()
			results := race(c, []trial{
				(&contender{run: st.marrow.text, serial: new(int), heap: heap}).trial("do"),
				st.redis.trial(),
				(&contender{run: bareLua(b, scripts[l.script], c.steps[0].args), serial: new(int), heap: heap}).trial("bare"),
			}, slowBudget)
			results[0]["interpreter%"] = 100 * results[2]["ns/op"] / results[0]["ns/op"]
			return results
		})
	}
}

// bareLua runs a compiled script whose KEYS and ARGV are ready, and whose redis.call does nothing
// but return a ready value of the right type.
func bareLua(tb testing.TB, source string, call words) runner {
	state := lua.NewState()
	tb.Cleanup(state.Close)
	table := func(items ...string) *lua.LTable {
		t := state.NewTable()
		for _, item := range items {
			t.Append(lua.LString(item))
		}
		return t
	}
	keys := call.keys(2)
	state.SetGlobal("KEYS", table(keys...))
	state.SetGlobal("ARGV", table(call[3+len(keys):]...))
	var fields, other lua.LValue = table("999999", "1700000000"), lua.LString("1000")
	state.SetGlobal("redis", state.SetFuncs(state.NewTable(), map[string]lua.LGFunction{"call": func(l *lua.LState) int {
		if l.Get(1) == lua.LString("HMGET") {
			l.Push(fields)
		} else {
			l.Push(other)
		}
		return 1
	}}))
	check(state.DoString("return function() " + source + " end")) // a whole chunk would build a table of its arguments in each call
	script := state.Get(-1)
	return func(_ commandCase, _ step, calls [][]string, w *stopwatch) {
		w.start()
		for range calls {
			state.Push(script)
			check(state.PCall(0, 1, nil))
			state.Pop(1)
		}
		w.stop(len(calls))
	}
}
