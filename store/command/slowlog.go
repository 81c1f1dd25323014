package command

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"
)

var slowLogCommands = []Spec{
	{Name: "slowlog", Arity: -2},
	{Name: "slowlog|get", Arity: -2, Flags: Admin | anyState | Stateful, Run: slowLogGet},
	{Name: "slowlog|len", Arity: 2, Flags: Admin | anyState | Stateful, Run: slowLogLen},
	{Name: "slowlog|reset", Arity: 2, Flags: Admin | anyState | Stateful, Run: slowLogReset},
	helpSpec("slowlog",
		"GET [<count>]", "The newest slow commands: 10 of them, or with -1, all.",
		"LEN", "How many the log holds.",
		"RESET", "Empty the log."),
}

// SlowEntry is a command in the slow log.
type SlowEntry struct {
	ID       int64 // one more than that of the entry before
	Time     time.Time
	Duration time.Duration // without waits for a key or for the log
	Args     []string      // cut short, and without passwords

	ClientAddr, ClientName string
}

// SlowLog returns the latest commands that took at least as long as the setting slowlog-log-slower-than, newest first.
//
// The slow log, MONITOR and the statistics of commands see what runs on one of this Engine's connections,
// inside EXEC and scripts too. They do not see [Do], or the methods of [store.DB].
func (e *Engine) SlowLog() []SlowEntry {
	entries := e.slowLog.newest(-1)
	for i := range entries {
		entries[i].Args = slices.Clone(entries[i].Args)
	}
	return entries
}

// slowLog keeps the latest commands that took too long.
type slowLog struct {
	slowerThan                atomic.Int64 // microseconds, or -1 for no log
	maxLen, maxArgs, maxBytes atomic.Int64

	mu        sync.Mutex
	entries   []SlowEntry // oldest first
	nextID    int64
	all       slowTotals
	byCommand map[string]slowTotals
}

// slowTotals outlives the entries, until CONFIG RESETSTAT.
type slowTotals struct {
	count        int64
	sum, longest time.Duration
}

func (t slowTotals) with(took time.Duration) slowTotals {
	return slowTotals{t.count + 1, t.sum + took, max(t.longest, took)}
}

func (l *slowLog) init() {
	l.slowerThan.Store(10_000)
	l.maxLen.Store(128)
	l.maxArgs.Store(32)
	l.maxBytes.Store(128)
	l.byCommand = map[string]slowTotals{}
}

func (l *slowLog) wants(took time.Duration) bool {
	return uint64(took.Microseconds()) >= uint64(l.slowerThan.Load()) // -1 becomes the longest time of all
}

func (l *slowLog) add(conn *Conn, spec *Spec, args []string, took time.Duration) {
	kept := l.abridge(redact(spec, args))
	addr, name := conn.identity()

	l.mu.Lock()
	defer l.mu.Unlock()
	l.entries = append(l.entries, SlowEntry{l.nextID, time.Now(), took, kept, addr, name})
	if excess := int64(len(l.entries)) - l.maxLen.Load(); excess > 0 {
		clear(l.entries[:excess])
		l.entries = l.entries[excess:]
	}
	l.nextID++
	l.all, l.byCommand[spec.Name] = l.all.with(took), l.byCommand[spec.Name].with(took)
}

// abridge copies as much of the arguments as an entry may hold.
func (l *slowLog) abridge(args []string) []string {
	kept, maxBytes := make([]string, min(int64(len(args)), l.maxArgs.Load())), l.maxBytes.Load()
	for i, arg := range args[:len(kept)] {
		switch more := int64(len(arg)) - maxBytes; {
		case i == len(kept)-1 && len(kept) < len(args):
			kept[i] = fmt.Sprintf("... (%d more arguments)", len(args)-i)
		case more > 0:
			kept[i] = fmt.Sprintf("%s... (%d more bytes)", arg[:maxBytes], more)
		default:
			kept[i] = strings.Clone(arg)
		}
	}
	return kept
}

func (l *slowLog) info(add func(name, value string)) {
	l.mu.Lock()
	defer l.mu.Unlock()
	add("slowlog_commands_count", decimal(l.all.count))
	add("slowlog_commands_time_ms_max", showMillis(l.all.longest))
	add("slowlog_commands_time_ms_sum", showMillis(l.all.sum))
}

// infoOf returns the end of a command's line in INFO commandstats.
func (l *slowLog) infoOf(command string) string {
	l.mu.Lock()
	defer l.mu.Unlock()
	t, ok := l.byCommand[command]
	if !ok {
		return ""
	}
	return fmt.Sprintf(",slowlog_count=%d,slowlog_time_ms_sum=%s,slowlog_time_ms_max=%s", t.count, showMillis(t.sum), showMillis(t.longest))
}

func showMillis(d time.Duration) string { return fmt.Sprintf("%.2f", inUnits(d, time.Millisecond)) }

func (l *slowLog) resetStats() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.all = slowTotals{}
	clear(l.byCommand)
}

var errSlowLogCount = Errorf("ERR count should be greater than or equal to -1")

func slowLogGet(c *Call) Reply {
	if len(c.Args) > 3 {
		return errSubcommandSyntax(c.Args)
	}
	p, count := c.parse(2), int64(10)
	if p.more() {
		count = p.intIn(-1, math.MaxInt64, errSlowLogCount)
	}
	if p.failed() {
		return p.err
	}
	return arrayOf(c.engine.slowLog.newest(count), func(e SlowEntry) Reply {
		return Array(Int(e.ID), Int(e.Time.Unix()), Int(e.Duration.Microseconds()), Strings(e.Args...), Bulk(e.ClientAddr), Bulk(e.ClientName))
	})
}

// newest returns so many entries, or with a negative count, all.
func (l *slowLog) newest(count int64) []SlowEntry {
	l.mu.Lock()
	defer l.mu.Unlock()
	newest := l.entries
	if count >= 0 && count < int64(len(newest)) {
		newest = newest[len(newest)-int(count):]
	}
	newest = slices.Clone(newest)
	slices.Reverse(newest)
	return newest
}

func slowLogLen(c *Call) Reply {
	l := &c.engine.slowLog
	l.mu.Lock()
	defer l.mu.Unlock()
	return Int(int64(len(l.entries)))
}

func slowLogReset(c *Call) Reply {
	l := &c.engine.slowLog
	l.mu.Lock()
	defer l.mu.Unlock()
	l.entries = nil
	return OK()
}
