package persist_test

import (
	"fmt"
	"slices"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/marrow/marrow/internal/vfs/vfstest"
	"github.com/marrow/marrow/store/persist"
)

// A busyMoment is the disk before an I/O, and what had been acknowledged by then.
type busyMoment struct {
	name  string
	disk  *vfstest.FS
	acked tally
}

// busyRun runs the ledger on a slow disk, through one rewrite after another. The hook may fail an I/O.
// It returns a moment for each I/O and one for the end, and the order of all entries.
func busyRun(t *testing.T, opts persist.Options, entries int, hook vfstest.Hook) (moments []busyMoment, history []string) {
	disk := vfstest.New()
	db, err := persist.OpenOn(disk, crashDir, opts)
	require.NoError(t, err)
	defer abandon(db)
	var mu sync.Mutex
	var acked tally
	first := disk.Ops()
	disk.SetHook(func(op vfstest.Op) error {
		if op.Kind.Changes() {
			time.Sleep(time.Millisecond)
		}
		mu.Lock()
		defer mu.Unlock()
		if op.Kind.Changes() {
			moments = append(moments, busyMoment{op.String(), disk.Kill(), acked})
		}
		op.Index -= first
		return hook(op)
	})
	_ = runLedger(db.DB, tally{}, entries, func(place int) { // the audit shows what an error has done
		_ = db.BgRewriteAOF() // or one is running
		mu.Lock()
		defer mu.Unlock()
		acked[place]++
	})
	_, history = audit(t, db.DB, acked, "the live store")
	_ = db.Close()
	require.Zero(t, disk.Handles())
	return append(moments, busyMoment{"the end", disk, acked}), history
}

// judge crashes in each way, and requires a prefix of history with all that was acknowledged.
func (m busyMoment) judge(t *testing.T, opts persist.Options, history []string, seed int, forgetful bool) {
	check := func(how string, disk *vfstest.FS, acked tally, garbled bool) {
		when := how + " at " + m.name
		db, disk, repaired := openOrRepair(t, disk, opts, when)
		defer abandon(db)
		require.False(t, repaired && !garbled, "%s: Open refused the folder", when)
		found, entries := audit(t, db.DB, acked, when)
		require.True(t, slices.Equal(history[:len(entries)], entries), "%s: not a prefix of history", when)

		found[2]++
		require.NoError(t, enter(db.DB, nil, 2, found[2]), when)
		require.NoError(t, db.Close(), when)
		db, err := persist.OpenOn(disk.PowerCut(vfstest.Lost, 0), crashDir, opts)
		require.NoError(t, err, when)
		defer abandon(db)
		audit(t, db.DB, found, when+", and one more write")
	}
	check("a kill", m.disk.Kill(), m.acked, false)
	if opts.Fsync != persist.Always {
		m.acked = tally{}
	}
	for _, damage := range someDamages(seed) {
		check(fmt.Sprintf("a power cut (%s)", damage), m.disk.PowerCut(damage, uint64(seed)), m.acked, mayRefuse(damage, forgetful))
	}
}

func inBusyModes(t *testing.T, test func(*testing.T, persist.Options)) {
	collectLess(t)
	for _, mode := range []string{"always", "everysec"} {
		t.Run(mode, func(t *testing.T) {
			t.Parallel()
			synctest.Test(t, func(t *testing.T) { test(t, crashModes()[mode]) })
		})
	}
}

func TestCrashAtEveryIOOfManyWriters(t *testing.T) {
	inBusyModes(t, func(t *testing.T, opts persist.Options) {
		for round := range max(*thorough, 1) {
			moments, history := busyRun(t, opts, 10, func(vfstest.Op) error { return nil })
			require.Len(t, history, 10*clerks)
			for i, m := range sample(moments, len(moments)) {
				m.judge(t, opts, history, round<<16+i, false)
			}
		}
	})
}

func TestFailureOfEveryIOOfManyWriters(t *testing.T) {
	inBusyModes(t, func(t *testing.T, opts persist.Options) {
		for k, reached := 0, true; reached; k += stride() {
			reached = false
			var failed vfstest.Op
			moments, history := busyRun(t, opts, 6, func(op vfstest.Op) error {
				if op.Index != k {
					return nil
				}
				reached, failed = true, op
				return vfstest.ErrShortWrite
			})
			end := moments[len(moments)-1]
			end.name += fmt.Sprintf(", when %s failed", failed)
			end.judge(t, opts, history, k, failed.Kind == vfstest.Sync)
		}
	})
}
