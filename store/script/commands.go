package script

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/marrow/marrow/internal/num"
	"github.com/marrow/marrow/store"
	"github.com/marrow/marrow/store/command"
	"github.com/marrow/marrow/store/script/internal/vm"
)

// scripting is the state of one extension.
type scripting struct {
	cache  cache
	runner runner
}

// Commands returns the extension. It has its own scripts and runs one at a time, so make one for each store.
func Commands(opts Options) command.Extension {
	s := new(scripting)
	s.runner.init(opts.withDefaults())
	s.cache.inputs = s.runner.inputs
	threshold := command.IntSetting("busy-reply-threshold", &s.runner.watch.threshold, 0, math.MaxInt64)
	threshold.Alias = "lua-time-limit"
	return command.Extension{
		Groups:   []command.Group{{Name: "scripting", Specs: s.specs()}},
		Settings: []command.Setting{threshold},
		Info: []command.InfoSection{
			{Name: "Memory", Fields: s.memoryInfo},
			{Name: "Stats", Fields: s.statsInfo, Reset: func() { s.cache.evicted.Store(0) }},
		},
		Gate: s.runner.watch.gate,
	}
}

func (s *scripting) specs() []command.Spec {
	return []command.Spec{
		s.evalSpec("eval", evalForm{}),
		s.evalSpec("evalsha", evalForm{bySHA: true}),
		s.evalSpec("eval_ro", evalForm{readOnly: true}),
		s.evalSpec("evalsha_ro", evalForm{bySHA: true, readOnly: true}),
		{Name: "script", Arity: -2},
		{Name: "script|debug", Arity: 3, Flags: command.NoScript, Run: debug},
		{Name: "script|exists", Arity: -3, Flags: command.NoScript, Run: s.exists},
		{Name: "script|flush", Arity: -2, Flags: command.NoScript, Run: s.flush},
		{Name: "script|help", Arity: 2, Flags: command.Loading | command.Stale, Run: help},
		{Name: "script|kill", Arity: 2, Flags: command.NoScript | command.AllowBusy, Run: s.runner.watch.kill},
		{Name: "script|load", Arity: 3, Flags: command.NoScript | command.Stale, Run: s.load},
	}
}

// An evalForm is one of the four commands that run a script.
type evalForm struct{ bySHA, readOnly bool }

func (s *scripting) evalSpec(name string, form evalForm) command.Spec {
	spec := command.Spec{
		Name: name, Arity: -3,
		Flags: command.NoScript | command.Stale | command.SkipMonitor | command.NoMandatoryKeys | command.WholeStore,
		Keys:  []command.KeySpec{{Access: command.KeyRO | command.KeyAccess, First: 2, Counted: true}},
		Run:   func(c *command.Call) command.Reply { return s.eval(c, form) },
	}
	if form.readOnly {
		spec.Flags |= command.ReadOnly
		return spec
	}
	spec.Flags |= command.MayReplicate
	spec.Keys[0].Access = command.KeyRW | command.KeyAccess | command.KeyUpdate
	spec.Writes = func(args []string) bool { return !s.flagsOf(args[1], form).noWrites }
	return spec
}

// flagsOf returns a script's flags without compiling it.
func (s *scripting) flagsOf(arg string, form evalForm) (f flags) {
	if !form.bySHA {
		f, _, _ = parseShebang(arg)
	} else if p := s.cache.peek(arg); p != nil {
		f = p.flags
	}
	return f
}

var errNoScript = command.Errorf("NOSCRIPT No matching script. Please use EVAL.")

func (s *scripting) eval(c *command.Call, form evalForm) command.Reply {
	keys, ok := num.ParseInt(c.Args[2])
	rest := c.Args[3:]
	switch {
	case form.bySHA && len(c.Args[1]) != shaLength:
		return errNoScript
	case !ok:
		return command.Fail(store.ErrNotInteger)
	case keys > int64(len(rest)):
		return command.Errorf("ERR Number of keys can't be greater than number of args")
	case keys < 0:
		return command.Errorf("ERR Number of keys can't be negative")
	}
	p, refusal := s.program(c.Args[1], form)
	switch {
	case p == nil:
		return refusal
	case form.readOnly && p.declared && !p.noWrites:
		return command.Errorf("ERR Can not execute a script with write flag using *_ro command.")
	}
	return s.runner.run(request{c, p, rest[:keys], rest[keys:], form.readOnly || p.noWrites})
}

func (s *scripting) program(arg string, form evalForm) (*program, command.Reply) {
	if form.bySHA {
		return s.cache.use(arg), errNoScript
	}
	return s.cache.compile(arg, false)
}

func (s *scripting) load(c *command.Call) command.Reply {
	p, refusal := s.cache.compile(c.Args[2], true)
	if p == nil {
		return refusal
	}
	return command.Bulk(p.sha)
}

func (s *scripting) exists(c *command.Call) command.Reply {
	found := make([]command.Reply, len(c.Args[2:]))
	for i, sha := range c.Args[2:] {
		if found[i] = command.Int(0); s.cache.peek(sha) != nil {
			found[i] = command.Int(1)
		}
	}
	return command.Array(found...)
}

func (s *scripting) flush(c *command.Call) command.Reply {
	if rest := c.Args[2:]; len(rest) > 1 || len(rest) == 1 && !isAny(rest[0], "sync", "async") {
		return command.Errorf("ERR SCRIPT FLUSH only support SYNC|ASYNC option")
	}
	s.cache.flush()
	return command.OK()
}

func debug(c *command.Call) command.Reply {
	switch mode := c.Args[2]; {
	case c.InTx:
		return command.Errorf("ERR SCRIPT DEBUG must be called outside a pipeline")
	case isAny(mode, "no"):
		return command.OK()
	case isAny(mode, "yes", "sync"):
		return command.Errorf("ERR marrow has no script debugger")
	}
	return command.Errorf("ERR Use SCRIPT DEBUG YES/SYNC/NO")
}

func isAny(arg string, words ...string) bool {
	return slices.ContainsFunc(words, func(word string) bool { return strings.EqualFold(arg, word) })
}

const helpText = `SCRIPT <subcommand> [<arg> [value] [opt] ...]. Subcommands are:
DEBUG NO
    Does nothing, as there is no debugger.
EXISTS <sha1> [<sha1> ...]
    Say for each digest whether its script is known.
FLUSH [ASYNC|SYNC]
    Forget every script.
KILL
    Stop the running script, unless it has written.
LOAD <script>
    Compile and keep a script, and return its digest.
HELP
    Print this help.`

func help(*command.Call) command.Reply {
	var lines []command.Reply
	for line := range strings.SplitSeq(helpText, "\n") {
		lines = append(lines, command.Status(line))
	}
	return command.Array(lines...)
}

func (s *scripting) memoryInfo(add func(name, value string)) {
	count, bytes := s.cache.size()
	machine := 0
	if s.runner.built.Load() {
		machine = vm.Size
	}
	add("used_memory_lua", strconv.Itoa(machine))
	add("used_memory_vm_eval", strconv.Itoa(machine))
	add("used_memory_vm_total", strconv.Itoa(machine))
	add("used_memory_scripts_eval", strconv.Itoa(bytes))
	add("used_memory_scripts", strconv.Itoa(bytes))
	add("number_of_cached_scripts", strconv.Itoa(count))
}

func (s *scripting) statsInfo(add func(name, value string)) {
	add("evicted_scripts", strconv.FormatInt(s.cache.evicted.Load(), 10))
}
