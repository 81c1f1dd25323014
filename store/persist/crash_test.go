package persist_test

// These tests crash at every I/O of a run, and fail every I/O. Of combinations they take a sample. For all:
//
//	go test ./store/persist -run 'Crash|Failure' -cuts 1

import (
	"flag"
	"fmt"
	"math"
	"math/rand/v2"
	"runtime/debug"
	"testing"
	"testing/synctest"

	"github.com/stretchr/testify/require"

	"github.com/marrow/marrow/internal/vfs/vfstest"
	"github.com/marrow/marrow/store/persist"
)

var thorough = flag.Int("cuts", 0, "leave out no combination of crashes and failures, and try so many power cuts of each kind")

// crashModes gives each way to persist. Nothing starts by itself in them.
func crashModes() map[string]persist.Options {
	modes := map[string]persist.Options{}
	for name, opts := range map[string]persist.Options{
		"always": {}, "everysec": {Fsync: persist.EverySecond}, "no": {Fsync: persist.No}, "snapshots": {SnapshotOnly: true},
	} {
		opts.SaveRules, opts.RewriteRule, opts.OnError = []persist.SaveRule{}, &persist.RewriteRule{}, func(error) {}
		modes[name] = opts
	}
	return modes
}

// A plot is a run, in the words of [actor.act].
type plot struct{ name, mode, steps string }

func plots() (all []plot) {
	for _, mode := range []string{"always", "everysec", "no"} {
		all = append(all,
			plot{mode + "/append", mode, "open write write write sleep write write sync write close open write close"},
			plot{mode + "/rewrite", mode, "open write write bgrewrite write write write write sleep write rewrite save write close"})
	}
	return append(all,
		plot{"snapshots", "snapshots", "open write write save write bgsave write write write sleep write close open write close"},
		plot{"adoption", "snapshots", "open write write close always open write close open write close"},
		plot{"switches", "no", "open write write close snapshots open write save write close everysec open write close"},
		plot{"setfsync", "no", "open write write setalways write setno write seteverysec write sleep close"})
}

// crashesOf plays steps from a moment, and returns the moments before each I/O and after each step.
func (j *judge) crashesOf(from moment, steps string) []moment {
	a := &actor{judge: j, disk: from.disk.Kill(), now: from}
	a.play(steps, func(op vfstest.Op) error {
		if op.Kind.Changes() {
			a.capture(op.String())
		}
		return nil
	})
	return a.moments
}

func (p plot) start() moment { return moment{disk: vfstest.New(), opts: crashModes()[p.mode]} }

// collectLess halves the time of a test that opens thousands of tiny stores.
func collectLess(t *testing.T) {
	percent := debug.SetGCPercent(1000)
	t.Cleanup(func() { debug.SetGCPercent(percent) })
}

func eachPlot(t *testing.T, plots []plot, test func(*judge, plot)) {
	collectLess(t)
	for _, p := range plots {
		t.Run(p.name, func(t *testing.T) {
			t.Parallel()
			synctest.Test(t, func(t *testing.T) { test(newJudge(t), p) })
		})
	}
}

func TestCrashAtEveryIO(t *testing.T) {
	eachPlot(t, plots(), func(j *judge, p plot) {
		for _, m := range sample(j.crashesOf(p.start(), p.steps), math.MaxInt) {
			j.crash(m, allDamages())
		}
	})
}

// After a kill the page cache holds what the disk does not, and after a power cut there are tails to drop.
func TestCrashAtEveryIOOfRecovery(t *testing.T) {
	eachPlot(t, plots(), func(j *judge, p plot) {
		for _, first := range j.recoveries(p) {
			for i, m := range j.crashesOf(first, "open write close") {
				m.name += ", after " + first.name
				j.crash(m, someDamages(i))
			}
		}
	})
}

// recoveries returns what the crashes of a plot leave to the next Open.
func (j *judge) recoveries(p plot) (all []moment) {
	for i, m := range j.crashesOf(p.start(), p.steps) {
		cut := m
		cut.name, cut.disk, cut.written = "a power cut at "+m.name, m.disk.PowerCut(vfstest.Cut, uint64(i)), m.durable
		m.name = "a kill at " + m.name
		all = append(all, m, cut)
	}
	return sample(all, 8)
}

// stride is 1, but under -short only one I/O in so many is tried.
func stride() int {
	if testing.Short() {
		return 13
	}
	return 1
}

// sample returns up to n items from all over a list.
func sample[T any](all []T, n int) (some []T) {
	if testing.Short() {
		n = min(n, len(all))/stride() + 1
	}
	if *thorough > 0 || len(all) <= n {
		return all
	}
	for _, i := range rand.New(rand.NewPCG(1, 1)).Perm(len(all))[:n] {
		some = append(some, all[i])
	}
	return some
}

// failures plays steps once for each way in which each I/O can fail, and crashes after each later step.
func (j *judge) failures(from moment, steps string) {
	for k, reached := 0, true; reached; k += stride() {
		reached = false
		for _, fault := range []error{vfstest.ErrIO, vfstest.ErrShortWrite, vfstest.ErrFull} {
			a := &actor{judge: j, disk: from.disk.Kill(), now: from, lenient: true}
			failed := a.playWithFault(steps, k, fault)
			reached = failed.Kind != ""
			for i, m := range a.moments {
				if *thorough == 0 && !m.last {
					continue
				}
				m.name = fmt.Sprintf("%s, when %s failed with %q %s", m.name, failed, fault, from.name)
				j.crash(m, someDamages(k+i))
			}
			if failed.Kind != vfstest.Write {
				break
			}
		}
	}
}

// playWithFault fails I/O k. A full disk stays full until the plot ends.
func (a *actor) playWithFault(steps string, k int, fault error) (failed vfstest.Op) {
	full := false
	a.play(steps, func(op vfstest.Op) error {
		a.mu.Lock()
		defer a.mu.Unlock()
		if op.Index == k {
			failed, full, a.moments = op, fault == vfstest.ErrFull, nil //nolint:errorlint // not the short write that wraps it
			a.now.forgetful = op.Kind == vfstest.Sync
		} else if !full || op.Kind != vfstest.Write {
			return nil
		}
		return fault
	})
	a.play("open write close", func(vfstest.Op) error { return nil }) // the disk has recovered, with no reboot
	require.Equal(a.t, a.held, a.now.durable, "the store does not recover once the disk has, after %s failed with %q", failed, fault)
	return failed
}

func TestFailureOfEveryIO(t *testing.T) {
	eachPlot(t, plots(), func(j *judge, p plot) { j.failures(p.start(), p.steps) })
}
