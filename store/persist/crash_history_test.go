package persist_test

import (
	"errors"
	"fmt"
	"hash/maphash"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/marrow/marrow/internal/aof"
	"github.com/marrow/marrow/internal/check"
	"github.com/marrow/marrow/internal/vfs/vfstest"
	"github.com/marrow/marrow/store"
	"github.com/marrow/marrow/store/persist"
)

const crashDir = "/data/store"

// historyWrite returns write i of the one history that the crash tests play. Each write is one unit, none is
// harmless to repeat or to skip, and half of a transaction or script is a state that history never had.
func historyWrite(i int) []string {
	const move = "redis.call('incr','scripts');redis.call('lmove','list','done','left','right');redis.call('sadd','set',ARGV[1])"
	n := fmt.Sprint(i)
	return [][]string{
		{"RPUSH list a" + n + " b" + n},
		{"MULTI", "INCR count", "HSET hash f" + n + " v", "ZINCRBY zset 1.5 m", "EXEC"},
		{"APPEND text " + n},
		{"EVAL " + move + " 0 " + n},
		{"MULTI", "SELECT 3", "INCR count", "SELECT 0", "SET brief " + n + " PXAT 4102444800000", "EXEC"},
		{"XADD stream " + n + " field value"},
		{"MULTI", "INCR swaps", "SWAPDB 3 5", "DEL brief", "EXEC"},
	}[i%7]
}

// A verdict is what came of opening some files.
type verdict struct {
	writes   int  // how many of history's the store held
	repaired bool // Open refused, and this is about the repaired copy
}

// A judge knows each state of history.
type judge struct {
	t        *testing.T
	prefixes map[string]int
	verdicts map[uint64]verdict
	seed     maphash.Seed
	chance   uint64
}

func newJudge(t *testing.T) *judge {
	j := &judge{t: t, prefixes: map[string]int{}, verdicts: map[uint64]verdict{}, seed: maphash.MakeSeed()}
	db, err := store.Open(store.Options{})
	require.NoError(t, err)
	ask := askerOf(db)
	for i := range 20 {
		j.prefixes[fmt.Sprint(surveyOf(t, db))] = i
		require.Len(t, j.prefixes, i+1)
		require.NoError(t, ask.lines(historyWrite(i)...))
	}
	require.NoError(t, db.Close())
	return j
}

// writesIn requires that a store is at a prefix of history, and returns its length.
func (j *judge) writesIn(db *persist.DB, when string) int {
	state := fmt.Sprint(surveyOf(j.t, db.DB))
	n, ok := j.prefixes[state]
	require.True(j.t, ok, "%s: history never had the state %s", when, state)
	return n
}

// A moment is the disk at some point of a run, and what the store had promised by then, in writes of history.
type moment struct {
	name                     string
	disk                     *vfstest.FS
	opts                     persist.Options
	durable, written, issued int  // these survive a power cut; a kill; and no more can be there
	forgetful                bool // an fsync has failed, so there may be a hole before later bytes
	last                     bool // of a plot
}

// allDamages returns each kind of power cut.
func allDamages() []vfstest.Damage { return slices.Repeat(vfstest.Damages(), max(*thorough, 1)) }

// someDamages returns the loss of all that is unsynced, and the other kinds in turn.
func someDamages(turn int) []vfstest.Damage {
	if *thorough > 0 {
		return allDamages()
	}
	others := vfstest.Damages()[1:]
	return []vfstest.Damage{vfstest.Lost, others[turn%len(others)]}
}

// mayRefuse reports whether a power cut can leave a sound unit after bytes that are not, which Open refuses by design.
func mayRefuse(damage vfstest.Damage, forgetful bool) bool {
	return damage == vfstest.Garbled || forgetful && damage != vfstest.Lost
}

// crash judges what a kill leaves, and what power cuts do.
func (j *judge) crash(m moment, damages []vfstest.Damage) {
	j.expect(m, "a kill", m.disk.Kill(), m.written, false)
	for _, damage := range damages {
		j.chance++
		how := fmt.Sprintf("a power cut (%s, seed %d)", damage, j.chance)
		j.expect(m, how, m.disk.PowerCut(damage, j.chance), m.durable, mayRefuse(damage, m.forgetful))
	}
}

func (j *judge) expect(m moment, how string, disk *vfstest.FS, least int, garbled bool) {
	when, key := how+" at "+m.name, j.digest(disk, m.opts)
	v, known := j.verdicts[key]
	if !known {
		v = j.reopen(disk, m.opts, when)
		j.verdicts[key] = v
	}
	require.False(j.t, v.repaired && !garbled, "%s: Open refused the folder", when)
	require.GreaterOrEqual(j.t, v.writes, least, "%s: an acknowledged write is lost", when)
	require.LessOrEqual(j.t, v.writes, m.issued, when)
}

// digest lets crashes that leave the same files share a verdict.
func (j *judge) digest(disk *vfstest.FS, opts persist.Options) uint64 {
	var h maphash.Hash
	h.SetSeed(j.seed)
	maphash.WriteComparable(&h, opts.SnapshotOnly)
	files := disk.Files()
	for _, path := range slices.Sorted(maps.Keys(files)) {
		maphash.WriteComparable(&h, [2]string{path, string(files[path])})
	}
	return h.Sum64()
}

// reopen finds which prefix of history a disk holds, and requires that one more write survives another reopen.
func (j *judge) reopen(disk *vfstest.FS, opts persist.Options, when string) verdict {
	db, disk, repaired := openOrRepair(j.t, disk, opts, when)
	defer abandon(db)
	n := j.writesIn(db, when)
	require.NoError(j.t, db.Set("further", "", 0), when)
	require.NoError(j.t, db.Close(), when)

	db, err := persist.OpenOn(disk.PowerCut(vfstest.Lost, 0), crashDir, opts)
	require.NoError(j.t, err, "%s, and one more write", when)
	defer abandon(db)
	_, err = db.GetDel("further")
	require.NoError(j.t, err, "%s: one more write is lost", when)
	require.Equal(j.t, n, j.writesIn(db, when), "%s, and one more write", when)
	return verdict{n, repaired}
}

// abandon ends a store's goroutines, whatever state its disk is in.
func abandon(db *persist.DB) { _ = db.CloseNoSave() }

// openOrRepair opens a disk, or if its log is damaged, one that holds the repaired copy.
func openOrRepair(t *testing.T, disk *vfstest.FS, opts persist.Options, when string) (_ *persist.DB, _ *vfstest.FS, repaired bool) {
	before := disk.Files()
	db, err := persist.OpenOn(disk, crashDir, opts)
	if _, damaged := errors.AsType[*aof.DamageError](err); !damaged {
		require.NoError(t, err, when)
		return db, disk, false
	}
	require.Subset(t, disk.Files(), before, "%s: Open refused the folder, but changed it", when)
	in, err := check.Open(disk, crashDir)
	require.NoError(t, err, when)
	result, err := in.Repair(t.Context(), "/copy")
	require.NoError(t, err, when)
	require.NoError(t, errors.Join(result.Close(), in.Close()))

	copied := vfstest.New()
	for path, data := range disk.PowerCut(vfstest.Lost, 0).Files() {
		if name, ok := strings.CutPrefix(filepath.ToSlash(path), "/copy/"); ok {
			copied.Put(filepath.Join(crashDir, name), data)
		}
	}
	db, err = persist.OpenOn(copied, crashDir, opts)
	require.NoError(t, err, "%s: the repaired copy", when)
	return db, copied, true
}
