package command_test

// These tests replay the effects of random commands. For many more:
//
//	go test ./store/command -run Effects -effects 3000 -seed 1

import (
	"context"
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/marrow/marrow/internal/difftest"
	"github.com/marrow/marrow/internal/testenv"
	"github.com/marrow/marrow/object"
	"github.com/marrow/marrow/store"
	"github.com/marrow/marrow/store/command"
	"github.com/marrow/marrow/store/script"
)

var effectEpisodes = flag.Int("effects", 0, "how many episodes each test of effects runs, in place of its own few")

func effectSeeds(few int) (seeds []uint64) {
	if *effectEpisodes > 0 {
		few = *effectEpisodes
	}
	for i := range uint64(few) {
		seeds = append(seeds, *firstSeed+i)
	}
	return seeds
}

// writingGrammars returns those of the data commands and the named ones of testdata/effects, and then a mix of them all.
func writingGrammars(t *testing.T, extra ...string) (all []*difftest.Grammar) {
	files := filesIn(t, "grammar")
	for _, name := range slices.Sorted(maps.Keys(files)) {
		if !slices.Contains([]string{"connection", "lcs", "object", "pubsub", "tracking", "transaction"}, name) {
			all = append(all, readGrammar(t, files[name]))
		}
	}
	for _, name := range extra {
		all = append(all, readGrammar(t, filesIn(t, "effects")[name]))
	}
	return append(all, difftest.Mix(all))
}

// episodeOf draws the calls for a seed. They leave the thresholds alone.
func episodeOf(grammars []*difftest.Grammar, seed uint64) ([][]string, *rand.Rand) {
	r := rand.New(rand.NewPCG(seed, 0))
	calls := grammars[seed%uint64(len(grammars))].Episode(r)
	return slices.DeleteFunc(calls, func(args []string) bool { return args[0] == "CONFIG" }), r
}

// A trial is one episode on a store with a journal.
type trial struct {
	opts  store.Options
	start time.Time
	step  func() time.Duration // of the clock before each call; nil stops it
	wrote func(args []string)  // hears of each call that logs something

	log []byte
	end int64
}

// run returns what the store holds at the end. Calls that block stay blocked, until a later one serves them.
func (tr *trial) run(t *testing.T, calls [][]string, v func() view) (final contents) {
	synctest.Test(t, func(t *testing.T) {
		var now atomic.Int64
		now.Store(tr.start.UnixMilli())
		tr.opts.Now = func() time.Time { return time.UnixMilli(now.Load()) }
		db, log := openLogged(t, tr.opts)
		defer func() { require.NoError(t, db.Close()) }()
		engine := command.New(db, script.Commands(script.Options{}))
		conn, queued := engine.Conn(), false
		defer conn.Close()
		var blocked sync.WaitGroup
		ctx, release := context.WithCancel(t.Context())
		for _, args := range calls {
			if tr.step != nil {
				now.Add(tr.step().Milliseconds())
				time.Sleep(40 * time.Millisecond) // for sweeps
				synctest.Wait()
			}
			before, name := len(log.all()), strings.ToLower(args[0])
			queued = name == "multi" || queued && name != "exec"
			if !queued && mayBlock(name) {
				other := engine.Conn()
				other.Pipeline(ctx, []string{"SELECT", strconv.Itoa(conn.Selected())})
				blocked.Go(func() { defer other.Close(); other.Pipeline(ctx, args) })
				synctest.Wait()
			} else if conn.Pipeline(ctx, completed(db, args)).IsError() && tr.wrote != nil && name != "eval" {
				require.Len(t, log.all(), before, "%q failed, but has an effect", args)
			}
			if synctest.Wait(); tr.wrote != nil && len(log.all()) > before {
				tr.wrote(args)
			}
		}
		release()
		blocked.Wait()
		tr.end = now.Load()
		final, tr.log = v().OfStore(t, db), log.all()
	})
	return final
}

func mayBlock(name string) bool {
	return strings.HasPrefix(name, "xread") || name[0] == 'b' && (strings.Contains(name, "pop") || name == "blmove")
}

// completed fills in what a grammar cannot: the last two arguments of a LOADCHUNK name a filter to dump, and where.
func completed(db *store.DB, args []string) []string {
	dump := map[string]func(string, int64) (store.ScanDump, error){"BF.LOADCHUNK": db.BFScanDump, "CF.LOADCHUNK": db.CFScanDump}[args[0]]
	if dump == nil {
		return args
	}
	iter, _ := strconv.ParseInt(args[3], 10, 64)
	chunk, _ := dump(args[2], iter)
	return []string{args[0], args[1], strconv.FormatInt(chunk.Iter, 10), chunk.Data}
}

// wander moves a clock a little, and now and then far on, or back.
func wander(r *rand.Rand) func() time.Duration {
	return func() time.Duration {
		switch r.IntN(60) {
		case 0:
			return 40 * 24 * time.Hour
		case 1:
			return -time.Second
		case 2, 3:
			return time.Second
		}
		return time.Duration(r.IntN(60)) * time.Millisecond
	}
}

func otherEncodings(tiny bool) object.Config {
	c := difftest.Setup{Tiny: !tiny}.Encodings()
	c.StreamIDMPDuration, c.StreamIDMPMaxSize = 7, 1
	return c
}

func TestEffectsReplayToTheSameData(t *testing.T) {
	grammars := writingGrammars(t, "time", "time", "own")
	for _, seed := range effectSeeds(testenv.Rounds(8) * len(grammars)) {
		calls, r := episodeOf(grammars, seed)
		tiny := r.IntN(2) == 0
		tr := trial{opts: store.Options{Encodings: difftest.Setup{Tiny: tiny}.Encodings()}, start: time.Unix(1_800_000_000, 0), step: wander(r)}
		switch tr.opts.Policy = []store.Policy{store.NoEviction, store.AllKeysLRU, store.Adaptive}[r.IntN(3)]; r.IntN(5) {
		case 0:
			tr.opts.MaxKeys = 2 + r.IntN(4)
		case 1:
			tr.opts.MaxMemory = 2000 + r.Int64N(6000)
		}
		tr.opts.LazyExpiry = r.IntN(3) == 0
		clock, same := time.Unix(5_000_000_000, 0), tr.opts.Encodings
		if r.IntN(4) == 0 {
			clock = tr.start.Add(-time.Hour)
		}
		var v view
		if v.Registers = r.IntN(2) == 0; v.Registers {
			same = otherEncodings(tiny)
		}
		want := tr.run(t, calls, func() view {
			v.Now, v.Receipts = tr.end, tr.end+2000 // the clock may have been ahead of that
			return v
		})
		requireSame(t, want, replayLog(t, tr.log, same, clock, v), tr.log, fmt.Sprint("seed ", seed))
	}
}

// With the clock stopped and no limits, all that is logged during a call is its own.
func TestEffectsOfEveryWrite(t *testing.T) {
	if testing.Short() {
		t.Skip("it takes hundreds of episodes")
	}
	silent := map[string]bool{}
	for _, group := range command.BuiltinGroups() {
		for _, spec := range group.Specs {
			if spec.Flags&command.Write != 0 && !strings.HasPrefix(spec.Name, "function|") { // which are refused
				silent[spec.Name] = true
			}
		}
	}
	grammars := writingGrammars(t, "time", "own")
	for seed := uint64(0); len(silent) > 0 && seed < 1000; seed++ {
		calls, _ := episodeOf(grammars, seed)
		tr := trial{start: time.Unix(1_800_000_000, 0), wrote: func(args []string) {
			for name := range commandsIn([][]string{args}) {
				delete(silent, name)
			}
		}}
		v := view{Now: tr.start.UnixMilli(), Receipts: tr.start.UnixMilli()}
		want := tr.run(t, calls, func() view { return v })
		requireSame(t, want, replayLog(t, tr.log, object.Config{}, tr.start.AddDate(99, 0, 0), v), tr.log, fmt.Sprint("seed ", seed))
	}
	require.Empty(t, slices.Sorted(maps.Keys(silent)), "these commands never logged anything")
}
