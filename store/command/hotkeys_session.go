package command

import (
	"math/rand/v2"
	"sync"
	"sync/atomic"
	"time"

	"github.com/marrow/marrow/internal/topk"
)

// hotKeys is the state of HOTKEYS. While no session runs, a command pays one load for it.
type hotKeys struct {
	running atomic.Pointer[hotSession]

	mu   sync.Mutex // also guards the sessions, but for their options and totals
	last *hotSession
}

// hotSession ranks keys by what their commands cost. As in Redis, databases are not told apart.
type hotSession struct {
	count  int
	sample int64
	limit  time.Duration // 0 is none

	cpu, net hotMetric // in nanoseconds and bytes

	started       time.Time
	took          time.Duration
	before, after []cpuTime
}

type hotMetric struct {
	wanted bool
	total  atomic.Int64 // of all commands, sampled or not
	keys   topk.Counter
}

// lock also ends a session whose time is up, as no goroutine does.
func (h *hotKeys) lock() {
	h.mu.Lock()
	if s := h.running.Load(); s != nil && s.isOver() {
		h.stop()
		s.took = s.limit
	}
}

func (s *hotSession) isOver() bool { return s.limit > 0 && time.Since(s.started) >= s.limit }

func (h *hotKeys) start(s *hotSession) {
	s.started, s.before, h.last = time.Now(), cpuUse(), s
	h.running.Store(s)
}

func (h *hotKeys) stop() { h.running.Swap(nil).measure() }

func (s *hotSession) measure() { s.took, s.after = time.Since(s.started), cpuUse() }

// used returns how far one of the process's times has risen.
func (s *hotSession) used(name string) time.Duration {
	for i := range min(len(s.before), len(s.after)) {
		if s.after[i].name == name {
			return s.after[i].time - s.before[i].time
		}
	}
	return 0
}

// note shares out the cost of a command among its keys. A script counts as a whole, and EXEC by its parts.
func (h *hotKeys) note(c *Call, spec *Spec, args []string, reply Reply, took time.Duration) {
	s := h.running.Load()
	if s == nil || c.inScript() || spec.Name == "exec" || spec.Name == "hotkeys|start" {
		return
	}
	if s.isOver() {
		h.lock()
		h.mu.Unlock()
		return
	}
	bytes := wireSize(Strings(args...), false) + wireSize(reply, c.RESP3)
	s.cpu.total.Add(int64(took))
	s.net.total.Add(bytes)
	if rand.Int64N(s.sample) != 0 {
		return
	}
	keys, _ := spec.appendKeys(nil, args)
	h.mu.Lock()
	defer h.mu.Unlock()
	s.cpu.share(keys, int64(took))
	s.net.share(keys, bytes)
}

func (m *hotMetric) share(keys []string, cost int64) {
	for i := 0; i < len(keys) && m.wanted; i++ {
		m.keys.Add(topk.Key{Name: keys[i]}, max(cost/int64(len(keys)), 1))
	}
}

func (m *hotMetric) top(n int, unit int64) Reply {
	return pairsOf(m.keys.Top(n), func(c topk.Count) (Reply, Reply) { return Bulk(c.Name), Int(c.Weight / unit) })
}

func wireSize(r Reply, resp3 bool) int64 {
	var written byteCounter
	rest, _ := r.StreamRESP(&written, nil, 2+int(oneIf(resp3))) // the writer never fails
	return int64(written) + int64(len(rest))
}

type byteCounter int64

func (n *byteCounter) Write(b []byte) (int, error) {
	*n += byteCounter(len(b))
	return len(b), nil
}

func (h *hotKeys) info(add func(name, value string)) {
	h.lock()
	defer h.mu.Unlock()
	if h.last != nil {
		add("hotkeys-tracking-active", decimal(oneIf(h.running.Load() != nil)))
	}
}
