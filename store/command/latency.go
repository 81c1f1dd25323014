package command

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"
)

const latencyFlags = Admin | NoScript | anyState | Stateful

var latencyCommands = []Spec{
	{Name: "latency", Arity: -2},
	{Name: "latency|doctor", Arity: 2, Flags: latencyFlags, Run: withSpikes(latencyDoctor)},
	{Name: "latency|graph", Arity: 3, Flags: latencyFlags, Run: withSpikes(latencyGraph)},
	{Name: "latency|histogram", Arity: -2, Flags: latencyFlags, Run: latencyHistogram},
	{Name: "latency|history", Arity: 3, Flags: latencyFlags, Run: withSpikes(latencyHistory)},
	{Name: "latency|latest", Arity: 2, Flags: latencyFlags, Run: withSpikes(latencyLatest)},
	{Name: "latency|reset", Arity: -2, Flags: latencyFlags, Run: withSpikes(latencyReset)},
	helpSpec("latency",
		"DOCTOR", "A summary of the spikes, in words.",
		"GRAPH <event>", "A bar for each spike of an event: command or fast-command.",
		"HISTOGRAM [<command> ...]", "How many calls took less than 1, 2, 4 ... microseconds.",
		"HISTORY <event>", "The time and the milliseconds of each spike.",
		"LATEST", "Each event's last and longest spike.",
		"RESET [<event> ...]", "Forget the spikes."),
}

// latencyMonitor remembers the commands that took latency-monitor-threshold or longer.
type latencyMonitor struct {
	threshold atomic.Int64 // milliseconds, or 0 for none

	mu     sync.Mutex
	events spikeLogs
}

// spikeLogs has a log for each event that has happened.
type spikeLogs map[string]*spikeLog

type spikeLog struct {
	spikes  []spike // oldest first, and at most one a second
	longest int64
}

type spike struct{ second, millis int64 }

func (l *spikeLog) last() *spike { return &l.spikes[len(l.spikes)-1] }

func (m *latencyMonitor) wants(took time.Duration) bool {
	threshold := m.threshold.Load()
	return threshold > 0 && took.Milliseconds() >= threshold
}

func (m *latencyMonitor) add(spec *Spec, took time.Duration) {
	const kept = 160
	event, s := "command", spike{time.Now().Unix(), took.Milliseconds()}
	if spec.Flags&Fast != 0 {
		event = "fast-command"
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	log := m.events[event]
	switch {
	case log == nil:
		log = &spikeLog{spikes: []spike{s}}
		m.events[event] = log
	case log.last().second == s.second:
		log.last().millis = max(log.last().millis, s.millis)
	default:
		log.spikes = append(log.spikes[max(len(log.spikes)+1-kept, 0):], s)
	}
	log.longest = max(log.longest, s.millis)
}

// withSpikes runs a subcommand under the monitor's lock.
func withSpikes(run func(events spikeLogs, args []string) Reply) func(*Call) Reply {
	return func(c *Call) Reply {
		m := &c.engine.spikes
		m.mu.Lock()
		defer m.mu.Unlock()
		return run(m.events, c.Args[2:])
	}
}

func latencyLatest(events spikeLogs, _ []string) Reply {
	var latest []Reply
	for _, event := range slices.Sorted(maps.Keys(events)) {
		log := events[event]
		latest = append(latest, Array(Bulk(event), Int(log.last().second), Int(log.last().millis), Int(log.longest)))
	}
	return Array(latest...)
}

func latencyHistory(events spikeLogs, args []string) Reply {
	log := events[args[0]]
	if log == nil {
		return Array()
	}
	return arrayOf(slices.Clone(log.spikes), func(s spike) Reply { return Array(Int(s.second), Int(s.millis)) })
}

func latencyReset(events spikeLogs, args []string) Reply {
	before := len(events)
	maps.DeleteFunc(events, func(event string, _ *spikeLog) bool { return len(args) == 0 || slices.Contains(args, event) })
	return Int(int64(before - len(events)))
}

func latencyGraph(events spikeLogs, args []string) Reply {
	const width = 50
	log := events[args[0]]
	if log == nil {
		return Errorf("ERR No samples available for event '%s'", clip(args[0], shown))
	}
	var bars strings.Builder
	low, high, now := log.longest, int64(0), time.Now().Unix()
	for _, s := range log.spikes {
		low, high = min(low, s.millis), max(high, s.millis)
		fmt.Fprintf(&bars, "%6d s ago %6d ms %s\n", now-s.second, s.millis, strings.Repeat("#", int(s.millis*width/log.longest)))
	}
	return Verbatim("txt", fmt.Sprintf("%s - high %d ms, low %d ms (all time high %d ms)\n%s", args[0], high, low, log.longest, &bars))
}

func latencyDoctor(events spikeLogs, _ []string) Reply {
	if len(events) == 0 {
		return Verbatim("txt", "No spikes are on record. CONFIG SET latency-monitor-threshold <milliseconds> says what counts as one.\n")
	}
	var report strings.Builder
	for _, event := range slices.Sorted(maps.Keys(events)) {
		fmt.Fprintf(&report, "%s: %d latency spikes, the longest %d ms.\n", event, len(events[event].spikes), events[event].longest)
	}
	return Verbatim("txt", report.String()+"SLOWLOG GET shows which commands were slow.\n")
}

func latencyHistogram(c *Call) Reply {
	table := c.engine.table
	specs := table.specs
	if len(c.Args) > 2 {
		specs = nil
		for _, spec := range table.distinct(c.Args[2:]) {
			specs = append(append(specs, spec), spec.subcommands...)
		}
	}
	var histograms []Reply
	for _, t := range c.engine.stats.totals(specs) {
		var bins []Reply
		for end, calls := range t.times.doublings {
			bins = append(bins, Int(end.Microseconds()), Int(calls))
		}
		if bins != nil {
			histograms = append(histograms, Bulk(t.name), Map(Bulk("calls"), Int(t.times.count()), Bulk("histogram_usec"), Map(bins...)))
		}
	}
	return Map(histograms...)
}
