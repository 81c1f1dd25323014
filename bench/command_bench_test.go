package bench

import (
	"context"
	"flag"
	"fmt"
	"maps"
	"os"
	"regexp"
	"runtime/pprof"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/marrow/marrow/store"
)

var (
	sides   = flag.String("sides", "typed,do,redis,miniredis", "time commands on only the sides in this `list`")
	profile = flag.String("profile", "", "write to `file` a CPU profile of the cases on the first side, and time nothing")
)

// slowBudget bounds the rounds of a slow case, after its first call on each side.
const slowBudget = time.Second

func wanted(side string) bool { return slices.Contains(strings.Split(*sides, ","), side) }

// BenchmarkCommands prints its own lines: a sub-benchmark would start with a collection, which
// beside millions of items takes longer than the case.
func BenchmarkCommands(b *testing.B) {
	if b.ReportMetric(0, "ns/op"); b.N > 1 {
		return
	}
	chosen := regexp.MustCompile(*filter)
	cases := slices.DeleteFunc(slices.Concat(commandCases(small), commandCases(threshold), commandCases(large)),
		func(c commandCase) bool { return !chosen.MatchString(b.Name() + "/" + c.shape + "/") })
	st := stage{marrow: newMarrowSide(b, store.Options{})}
	if *profile != "" {
		require.NotEmpty(b, cases, "no case matches")
		st.profile(cases)
		return
	}
	heap := newCollector(b)
	if wanted("redis") {
		st.redis = newRedisSide(b)
	}
	if wanted("typed") || wanted("do") {
		for _, c := range cases {
			st.compare(c, heap)
		}
	}
	if wanted("miniredis") { // afterwards, so that neither pays to collect the other's heap
		st.marrow.ask("FLUSHALL")
		mini := newMiniredisSide(b)
		for _, c := range cases {
			mini.time(c, heap)
		}
	}
}

func (st *stage) compare(c commandCase, heap *collector) {
	c, built := st.load(c)
	if built || heap.perByte == 0 {
		heap.collect()
	}
	m := st.marrow
	var trials []trial
	if wanted("typed") && bindings[c.command] != nil {
		trials = append(trials, (&contender{run: m.typed, serial: &m.serial, heap: heap}).trial("typed"))
	}
	if wanted("do") {
		trials = append(trials, (&contender{run: m.text, serial: &m.serial, heap: heap}).trial("do"))
	}
	if st.redis != nil && c.inRedis() {
		trials = append(trials, st.redis.trial())
	}
	for i, f := range race(c, trials, slowBudget) {
		printResult(c, trials[i].side, f)
	}
}

func (m *miniredisSide) time(c commandCase, heap *collector) {
	if !m.load(c) {
		return
	}
	c = c.resolved(nil)
	p := (&contender{run: m.run, serial: &m.serial, heap: heap}).trial("miniredis")
	if f := race(c, []trial{p}, slowBudget/10)[0]; !m.refused {
		printResult(c, p.side, f)
	}
}

func printResult(c commandCase, side string, f figures) {
	line := fmt.Appendf(nil, "BenchmarkCommands/%s/impl=%s\t1", c.shape, side)
	for _, unit := range slices.Sorted(maps.Keys(f)) {
		line = fmt.Appendf(line, "\t%.5g %s", f[unit], unit)
	}
	fmt.Println(string(line))
}

// profile gives each case the same time, so that a function's share is its weight in their geometric mean. The collector
// works as usual. The timed calls are those under timedTyped or timedText, and samples are labelled by case.
func (st *stage) profile(cases []commandCase) {
	ballast = make([]byte, leastRunway)
	file := must(os.Create(*profile))
	check(pprof.StartCPUProfile(file))
	share := max(2*time.Second/time.Duration(len(cases)), 30*time.Millisecond)
	for _, c := range cases {
		pprof.Do(context.Background(), pprof.Labels("case", c.shape), func(context.Context) { st.repeat(c, share) })
	}
	pprof.StopCPUProfile()
	check(file.Close())
}

// repeat runs a case until its timed calls have taken so long, unless what lies between them takes far longer.
func (st *stage) repeat(c commandCase, length time.Duration) {
	c, _ = st.load(c)
	side, run := "do", runner(st.marrow.text)
	if strings.HasPrefix(*sides, "typed") && bindings[c.command] != nil {
		side, run = "typed", st.marrow.typed
	}
	if c.scale.shared {
		single, start := c, time.Now()
		single.batch = 1
		if run.cycle(single, &st.marrow.serial, 0, new(stopwatch)); time.Since(start) > time.Millisecond {
			c = single
		}
	}
	var w stopwatch
	for start := time.Now(); w.calls == 0 || w.spent < length && time.Since(start) < 10*length; {
		run.cycle(c, &st.marrow.serial, time.Millisecond, &w)
	}
	printResult(c, side, figures{"ns/op": float64(w.spent) / float64(w.calls)})
}

var ballast []byte
