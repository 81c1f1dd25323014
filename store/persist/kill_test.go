package persist_test

import (
	"bufio"
	"bytes"
	"flag"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"os"
	"os/exec"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/marrow/marrow/store/persist"
)

var (
	kills     = flag.Int("kills", 3, "how often a child is killed in each mode")
	victimDir = flag.String("victim", "", "be the child that is killed, and keep the ledger in this `folder`")
)

// jobDone is what a child writes after each snapshot. Any other byte is a place in the tally that has grown.
const jobDone = 0xff

// TestKillUnderLoad kills a process at a random moment after its first snapshot, again and again on one folder.
func TestKillUnderLoad(t *testing.T) {
	for mode, opts := range crashModes() {
		t.Run(mode, func(t *testing.T) {
			t.Parallel()
			if *victimDir != "" {
				runVictim(t, *victimDir, opts)
			}
			dir := t.TempDir()
			var found tally
			for round := range *kills {
				acked := killVictim(t, dir, found)
				db, err := persist.Open(dir, opts)
				require.NoError(t, err)
				found, _ = audit(t, db.DB, acked, fmt.Sprint("kill ", round))
				require.NoError(t, db.CloseNoSave())
			}
		})
	}
}

// killVictim returns all that the child had acknowledged when it died.
func killVictim(t *testing.T, dir string, acked tally) tally {
	child := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+t.Name()+"$", "-test.timeout=2m", "-victim="+dir)
	var complaints bytes.Buffer
	child.Stderr = &complaints
	pipe, err := child.StdoutPipe()
	require.NoError(t, err)
	require.NoError(t, child.Start())
	defer func() { _ = child.Process.Kill(); _ = child.Wait() }()

	in, jobs, left := bufio.NewReader(pipe), 0, 50+rand.IntN(500)
	for {
		b, err := in.ReadByte()
		switch {
		case err != nil:
			_ = child.Wait()
			require.LessOrEqual(t, left, 0, "the child ended by itself: %s", &complaints)
			return acked
		case b == jobDone:
			jobs++
		case int(b) >= len(acked):
			rest, _ := io.ReadAll(in)
			require.Failf(t, "the child failed", "%c%s", b, rest)
		default:
			acked[b]++
			if left -= min(jobs, 1); left == 0 {
				_, err := persist.Open(dir, persist.Options{})
				require.ErrorIs(t, err, persist.ErrLocked)
				require.NoError(t, child.Process.Kill())
			}
		}
	}
}

// runVictim never returns. Without a log, a write counts as acknowledged once a later Save has returned.
func runVictim(t *testing.T, dir string, opts persist.Options) {
	must := func(err error) {
		if err != nil {
			panic(err)
		}
	}
	say := func(b ...byte) { _, err := os.Stdout.Write(b); must(err) }
	db, err := persist.Open(dir, opts)
	must(err)
	from, _ := audit(t, db.DB, tally{}, "the child")

	var mu sync.Mutex
	var unsaved []byte
	go func() {
		for {
			mu.Lock()
			saving := unsaved
			unsaved = nil
			mu.Unlock()
			if !opts.SnapshotOnly {
				must(db.Rewrite())
			}
			must(db.Save())
			say(append(saving, jobDone)...)
		}
	}()
	panic(runLedger(db.DB, from, math.MaxInt, func(place int) {
		if !opts.SnapshotOnly {
			say(byte(place))
			return
		}
		mu.Lock()
		defer mu.Unlock()
		unsaved = append(unsaved, byte(place))
	}))
}
