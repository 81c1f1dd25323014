package command

import (
	"math"
	"time"
)

const hotKeysFlags = Admin | NoScript | Stateful

var hotKeysCommands = []Spec{
	{Name: "hotkeys", Arity: -2},
	{Name: "hotkeys|start", Arity: -2, Flags: hotKeysFlags, Run: hotKeysStart},
	{Name: "hotkeys|stop", Arity: 2, Flags: hotKeysFlags, Run: withHotKeys(hotKeysStop)},
	{Name: "hotkeys|get", Arity: 2, Flags: hotKeysFlags, Run: withHotKeys(hotKeysGet)},
	{Name: "hotkeys|reset", Arity: 2, Flags: hotKeysFlags, Run: withHotKeys(hotKeysReset)},
	helpSpec("hotkeys",
		"START METRICS <count> [CPU] [NET] [COUNT <keys>] [DURATION <seconds>] [SAMPLE <one in>]",
		"Start to rank keys by the time of their commands, or by the bytes of requests and replies.",
		"STOP", "Stop, and keep the ranking.",
		"GET", "The ranking so far.",
		"RESET", "Forget a ranking that has stopped."),
}

var (
	errNoMetrics      = Errorf("ERR METRICS parameter is required")
	errMetricsCount   = Errorf("ERR METRICS count must be > 0 and <= 2")
	errFewMetrics     = Errorf("ERR METRICS count does not match number of metric types provided")
	errUnknownMetrics = Errorf("ERR METRICS no valid metrics passed. Supported: CPU|NET")
	errRepeatedCPU    = Errorf("ERR METRICS CPU defined more than once!")
	errRepeatedNet    = Errorf("ERR METRICS NET defined more than once!")
	errHotCount       = Errorf("ERR COUNT must be between 1 and 64")
	errHotDuration    = Errorf("ERR DURATION must be between 1 and 1000000")
	errHotSample      = Errorf("ERR SAMPLE ratio must be positive")
	errHotSlots       = Errorf("ERR SLOTS parameter cannot be used in non-cluster mode")
	errHotRunning     = Errorf("ERR hotkey tracking session already in progress")
	errHotNotStopped  = Errorf("ERR hotkey tracking session in progress, stop tracking first")
)

func hotKeysStart(c *Call) Reply {
	p, s := c.parse(2), &hotSession{count: 10, sample: 1}
	for s.readMetrics(&p); p.more(); {
		switch {
		case p.option("COUNT", 1):
			s.count = int(p.intIn(1, 64, errHotCount))
		case p.option("DURATION", 1):
			s.limit = time.Duration(p.intIn(1, 1_000_000, errHotDuration)) * time.Second
		case p.option("SAMPLE", 1):
			s.sample = p.intIn(1, math.MaxInt32, errHotSample)
		case p.option("SLOTS", 1):
			p.fail(errHotSlots)
		default:
			p.fail(errSyntax)
		}
	}
	if p.failed() {
		return p.err
	}
	return withHotKeys(func(h *hotKeys) Reply {
		if h.running.Load() != nil {
			return errHotRunning
		}
		h.start(s)
		return OK()
	})(c)
}

// readMetrics passes over a metric that it does not know, as Redis does.
func (s *hotSession) readMetrics(p *parser) {
	p.require(p.option("METRICS", 1), errNoMetrics)
	n := int(p.intIn(1, 2, errMetricsCount))
	p.require(n <= len(p.rest), errFewMetrics)
	for ; n > 0 && p.more(); n-- {
		switch name := p.next(); {
		case is(name, "CPU"):
			p.require(!s.cpu.wanted, errRepeatedCPU)
			s.cpu.wanted = true
		case is(name, "NET"):
			p.require(!s.net.wanted, errRepeatedNet)
			s.net.wanted = true
		}
	}
	p.require(s.cpu.wanted || s.net.wanted, errUnknownMetrics)
}

func withHotKeys(run func(*hotKeys) Reply) func(*Call) Reply {
	return func(c *Call) Reply {
		h := &c.engine.hotKeys
		h.lock()
		defer h.mu.Unlock()
		return run(h)
	}
}

func hotKeysStop(h *hotKeys) Reply {
	if h.running.Load() == nil {
		return Null()
	}
	h.stop()
	return OK()
}

func hotKeysReset(h *hotKeys) Reply {
	if h.running.Load() != nil {
		return errHotNotStopped
	}
	h.last = nil
	return OK()
}

func hotKeysGet(h *hotKeys) Reply {
	const lastSlot = 16383
	s, running := h.last, h.running.Load() != nil
	if s == nil {
		return Null()
	}
	if running {
		s.measure()
	}
	var fields []Reply
	add := func(wanted bool, name string, value Reply) {
		if wanted {
			fields = append(fields, Bulk(name), value)
		}
	}
	add(true, "tracking-active", Int(oneIf(running)))
	add(true, "sample-ratio", Int(s.sample))
	add(true, "selected-slots", Array(Array(Int(0), Int(lastSlot))))
	add(true, "all-commands-all-slots-us", Int(time.Duration(s.cpu.total.Load()).Microseconds()))
	add(true, "net-bytes-all-commands-all-slots", Int(s.net.total.Load()))
	add(true, "collection-start-time-unix-ms", Int(s.started.UnixMilli()))
	add(true, "collection-duration-ms", Int(s.took.Milliseconds()))
	add(s.cpu.wanted, "total-cpu-time-user-ms", Int(s.used("used_cpu_user").Milliseconds()))
	add(s.cpu.wanted, "total-cpu-time-sys-ms", Int(s.used("used_cpu_sys").Milliseconds()))
	add(s.net.wanted, "total-net-bytes", Int(s.net.total.Load()))
	add(s.cpu.wanted, "by-cpu-time-us", s.cpu.top(s.count, int64(time.Microsecond)))
	add(s.net.wanted, "by-net-bytes", s.net.top(s.count, 1))
	return Array(Map(fields...))
}
