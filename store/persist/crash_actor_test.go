package persist_test

import (
	"fmt"
	"strings"
	"sync"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/marrow/marrow/internal/vfs/vfstest"
	"github.com/marrow/marrow/store/persist"
)

// An actor plays a plot on a slow disk, and keeps count of what the store has promised.
type actor struct {
	*judge
	disk    *vfstest.FS
	db      *persist.DB
	ask     asker
	held    int  // how many of history's writes the open store has
	lenient bool // steps may fail

	mu      sync.Mutex
	now     moment
	moments []moment
}

// capture keeps the disk as it is now.
func (a *actor) capture(name string) {
	a.mu.Lock()
	defer a.mu.Unlock()
	m := a.now
	m.name, m.disk = name, a.disk.Kill()
	a.moments = append(a.moments, m)
}

func (a *actor) update(change func(*moment)) {
	a.mu.Lock()
	defer a.mu.Unlock()
	change(&a.now)
}

func (a *actor) play(steps string, hook vfstest.Hook) {
	a.disk.SetHook(func(op vfstest.Op) error {
		if op.Kind.Changes() {
			time.Sleep(time.Millisecond) // so that writes go on in the midst of background jobs
		}
		return hook(op)
	})
	defer func() {
		if a.db != nil {
			abandon(a.db)
		}
	}()
	for i, step := range strings.Fields(steps) {
		err := a.act(step)
		if step == "open" && err != nil && a.lenient {
			require.Zero(a.t, a.disk.Handles(), "Open failed, and left files open: %v", err)
			if a.capture("a failed Open"); a.act(step) != nil {
				return
			}
		} else if !a.lenient {
			require.NoError(a.t, err, "step %d, %s", i, step)
		}
		a.capture(fmt.Sprintf("the end of step %d, %s (error: %v)", i, step, err))
	}
	a.moments[len(a.moments)-1].last = true
	require.Zero(a.t, a.disk.Handles(), "files are open after Close")
}

func (a *actor) act(step string) error {
	if opts, ok := crashModes()[step]; ok {
		a.update(func(m *moment) { m.opts = opts })
		return nil
	}
	snapshots := a.now.opts.SnapshotOnly
	switch step {
	case "open":
		return a.open()
	case "write":
		return a.write()
	case "sleep":
		time.Sleep(1100 * time.Millisecond)
		return a.secures(a.now.opts.Fsync == persist.EverySecond, a.db.Status().LogErr)
	case "sync":
		return a.secures(true, a.db.Sync())
	case "save":
		return a.secures(snapshots, a.db.Save())
	case "rewrite":
		return a.secures(true, a.db.Rewrite())
	case "close":
		return a.secures(true, a.db.Close())
	case "bgsave":
		return a.db.BgSave()
	case "bgrewrite":
		return a.db.BgRewriteAOF()
	}
	mode, err := persist.ParseFsync(strings.TrimPrefix(step, "set"))
	require.NoError(a.t, err)
	a.update(func(m *moment) { m.opts.Fsync = mode })
	return a.db.SetFsync(mode)
}

// secures notes that all writes so far are durable, if a step says so and has succeeded.
func (a *actor) secures(promised bool, err error) error {
	if promised && err == nil {
		a.update(func(m *moment) { m.durable, m.written = a.held, a.held })
	}
	return err
}

func (a *actor) open() error {
	db, err := persist.OpenOn(a.disk, crashDir, a.now.opts)
	if err == nil {
		a.db, a.ask, a.held = db, askerOf(db.DB), a.writesIn(db, "open")
		require.GreaterOrEqual(a.t, a.held, a.now.written, "Open lost an acknowledged write")
	}
	return err
}

func (a *actor) write() error {
	a.update(func(m *moment) { m.issued = max(m.issued, a.held+1) })
	if err := a.ask.lines(historyWrite(a.held)...); err != nil {
		a.ask, a.held = askerOf(a.db.DB), a.writesIn(a.db, "after a write that failed")
		return err
	}
	a.held++
	if !a.now.opts.SnapshotOnly {
		a.update(func(m *moment) { m.written = a.held })
	}
	time.Sleep(2 * time.Millisecond)
	return a.secures(!a.now.opts.SnapshotOnly && a.now.opts.Fsync == persist.Always, nil)
}
