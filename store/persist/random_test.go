package persist_test

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/marrow/marrow/internal/difftest"
	"github.com/marrow/marrow/internal/vfs/vfstest"
	"github.com/marrow/marrow/store"
	"github.com/marrow/marrow/store/persist"
)

var randomRuns = flag.Int("runs", 1, "how many times over the tests of random commands run, with new seeds")

var (
	redisGrammars = strings.Fields("bitmap geo hash hyperloglog key list script set sort stream string zset")
	// Short deadlines, and what Redis lacks.
	ownGrammars = []string{"../effects/time", "../effects/own"}
)

// grammarsOf returns some of package command's grammars, and then a mix of them.
func grammarsOf(t *testing.T, names []string) (all []*difftest.Grammar) {
	for _, name := range names {
		text, err := os.ReadFile(filepath.Join("..", "command", "testdata", "grammar", name+".txt"))
		require.NoError(t, err)
		g, err := difftest.Parse(string(text))
		require.NoError(t, err)
		all = append(all, g)
	}
	return append(all, difftest.Mix(all))
}

// improvise sends an episode of calls, valid or not. None blocks, since those that might go in a transaction.
func improvise(ask asker, g *difftest.Grammar, r *rand.Rand, between func()) {
	queued := false
	for _, args := range g.Episode(r) {
		name := strings.ToUpper(args[0])
		queued = name == "MULTI" || queued && name != "EXEC"
		switch {
		case name == "CONFIG":
		case !queued && (name[0] == 'B' || strings.HasPrefix(name, "XREAD")):
			for _, args := range [][]string{{"MULTI"}, args, {"EXEC"}} {
				_, _ = ask(args...)
			}
		default:
			_, _ = ask(args...)
		}
		between()
	}
}

func TestReopenedStoreEqualsTheLiveOne(t *testing.T) {
	grammars := grammarsOf(t, slices.Concat(redisGrammars, ownGrammars))
	collectLess(t)
	for seed := uint64(0); seed < uint64(*randomRuns*4*len(grammars)); seed += uint64(stride()) {
		t.Run(fmt.Sprint("seed=", seed), func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				reopenAfterRandomCommands(t, grammars[seed/4%uint64(len(grammars))], seed)
			})
		})
	}
}

func reopenAfterRandomCommands(t *testing.T, g *difftest.Grammar, seed uint64) {
	r := rand.New(rand.NewPCG(seed, 0))
	opts := crashModes()[[]string{"always", "everysec", "no", "snapshots"}[seed%4]]
	opts.OnError = func(err error) { t.Error(err) }
	opts.Store.Encodings = difftest.Setup{Tiny: r.IntN(2) == 0}.Encodings()
	if r.IntN(4) == 0 {
		opts.Store.MaxKeys, opts.Store.Policy = 3+r.IntN(4), store.AllKeysLRU
	}
	time.Sleep(time.Until(time.Unix(1_800_000_000, 0)))
	disk, want := vfstest.New(), map[string]string{}
	for life := range 4 {
		db, err := persist.OpenOn(disk, crashDir, opts)
		require.NoError(t, err)
		defer abandon(db)
		exact := surveyor{t: t, ask: readerOf(db.DB), exact: true}
		if require.Equal(t, want, exact.survey(), "life %d", life); life == 3 {
			return
		}
		disk.SetHook(func(vfstest.Op) error { time.Sleep(time.Millisecond); return nil })
		improvise(askerOf(db.DB), g, r, func() {
			if time.Sleep(time.Duration(r.IntN(3)*r.IntN(20)) * time.Millisecond); r.IntN(40) == 0 {
				_ = db.BgRewriteAOF() // unless one is running, or there is no log
			}
		})
		disk.SetHook(nil) // time stands still from here on, so that nothing expires between the surveys
		time.Sleep(time.Millisecond)
		synctest.Wait()
		if want = exact.survey(); opts.SnapshotOnly {
			require.NoError(t, db.Save())
		}
		disk = disk.Kill()
	}
}
