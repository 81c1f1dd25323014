package script

import (
	"log/slog"
	"strings"
	"sync"

	lua "github.com/yuin/gopher-lua"

	"github.com/marrow/marrow/store/command"
	"github.com/marrow/marrow/store/script/internal/cjson"
	"github.com/marrow/marrow/store/script/internal/cmsgpack"
	"github.com/marrow/marrow/store/script/internal/cstruct"
	"github.com/marrow/marrow/store/script/internal/numeral"
	"github.com/marrow/marrow/store/script/internal/stdlib"
	"github.com/marrow/marrow/store/script/internal/vm"
)

// library is the globals of every script.
var library = sync.OnceValue(func() *vm.Library {
	globals := stdlib.Globals()
	globals["cjson"] = cjson.Library()
	globals["cmsgpack"] = cmsgpack.Library()
	globals["struct"] = cstruct.Library()
	globals["redis"] = redisLibrary()
	return vm.NewLibrary(globals)
})

// logLevels are those of LOG_DEBUG, LOG_VERBOSE, LOG_NOTICE and LOG_WARNING.
var logLevels = [...]slog.Level{slog.LevelDebug - 4, slog.LevelDebug, slog.LevelInfo, slog.LevelWarn}

func redisLibrary() *lua.LTable {
	return vm.Freeze(vm.Fields{
		"call":          vm.Function(call),
		"pcall":         vm.Function(pcall),
		"error_reply":   vm.Function(errorReply),
		"status_reply":  vm.Function(statusReply),
		"sha1hex":       vm.Function(sha1Hex),
		"log":           vm.Function(log),
		"setresp":       vm.Function(setProtocol),
		"acl_check_cmd": vm.Function(checkCommand),

		// There are no replicas and no debugger for these to affect.
		"set_repl":           vm.Function(setReplication),
		"replicate_commands": vm.Function(func(c vm.Call) int { return c.Return(lua.LTrue) }),
		"breakpoint":         vm.Function(func(c vm.Call) int { return c.Return(lua.LFalse) }),
		"debug":              vm.Function(func(vm.Call) int { return 0 }),

		"REDIS_VERSION": lua.LString(command.RedisVersion), "REDIS_VERSION_NUM": vm.Int(0x080800),
		"LOG_DEBUG": vm.Int(0), "LOG_VERBOSE": vm.Int(1), "LOG_NOTICE": vm.Int(2), "LOG_WARNING": vm.Int(3),
		"REPL_NONE": vm.Int(0), "REPL_AOF": vm.Int(1), "REPL_SLAVE": vm.Int(2), "REPL_REPLICA": vm.Int(2), "REPL_ALL": vm.Int(3),
	})
}

func errorTable(message string) *lua.LTable { return vm.NewRecord("err", lua.LString("ERR "+message)) }

// fail raises an error table, as the redis library does where others raise a string.
func fail(message string) { vm.Throw(errorTable(message)) }

const badArguments = "wrong number or type of arguments"

func errorReply(c vm.Call) int {
	given, ok := c.Arg(1).(lua.LString)
	if !ok || c.N != 1 {
		return c.Return(errorTable(badArguments))
	}
	text := strings.TrimPrefix(vm.CString(string(given)), "-")
	code, message, ok := strings.Cut(text, " ")
	if !ok {
		code, message = "ERR", text
	}
	c.Reserve(int64(len(text)))
	return c.Return(vm.NewRecord("err", lua.LString(code+" "+strings.Trim(message, "\r\n"))))
}

func statusReply(c vm.Call) int {
	if c.N != 1 || c.Arg(1).Type() != lua.LTString {
		return c.Return(errorTable(badArguments))
	}
	return c.Return(vm.NewRecord("ok", c.Arg(1)))
}

func sha1Hex(c vm.Call) int {
	if c.N != 1 {
		fail("wrong number of arguments")
	}
	text, _ := vm.ToString(c.Arg(1))
	c.Work(len(text) / 16)
	return c.Return(lua.LString(digest(text)))
}

func log(c vm.Call) int {
	f, ok := vm.ToNumber(c.Arg(1))
	level := numeral.Int64(f)
	switch {
	case c.N < 2:
		fail("redis.log() requires two arguments or more.")
	case !ok:
		fail("First argument must be a number (log level).")
	case level < 0 || level >= int64(len(logLevels)):
		fail("Invalid log level.")
	}
	r := c.Host.(*runner)
	if ctx := r.caller.Context; r.opts.Logger.Enabled(ctx, logLevels[level]) {
		message := c.Buffer()
		for i := 2; i <= c.N; i++ {
			if i > 2 && lua.LVCanConvToString(c.Arg(i)) {
				message.AddBytes(' ')
			}
			message.AddValue(c.Arg(i))
		}
		c.Work(commandSteps)
		r.opts.Logger.Log(ctx, logLevels[level], message.Text(), "script", r.program.sha)
	}
	return 0
}

// soleNumber returns the only argument of the named function. What is not a number counts as 0.
func soleNumber(c vm.Call, name string) int64 {
	if c.N != 1 {
		fail("redis." + name + "() requires one argument.")
	}
	f, _ := vm.ToNumber(c.Arg(1))
	return numeral.Int64(f)
}

func setProtocol(c vm.Call) int {
	version := soleNumber(c, "setresp")
	if version != 2 && version != 3 {
		fail("RESP version must be 2 or 3.")
	}
	c.Host.(*runner).inner.RESP3 = version == 3
	return 0
}

func setReplication(c vm.Call) int {
	if soleNumber(c, "set_repl")&^3 != 0 {
		fail("Invalid replication flags. Use REPL_AOF, REPL_REPLICA, REPL_ALL or REPL_NONE.")
	}
	return 0
}

// checkCommand allows every valid command, as there is only the default user.
func checkCommand(c vm.Call) int {
	r := c.Host.(*runner)
	words, problem := r.collect(c)
	if problem != "" {
		fail(problem)
	}
	spec, refusal := r.inner.Find(words)
	switch clear(words); {
	case spec == nil:
		fail("Invalid command passed to redis.acl_check_cmd()")
	case refusal.IsError():
		fail("Wrong number of args for redis.acl_check_cmd()")
	}
	return c.Return(lua.LTrue)
}
