package store_test

import (
	"bytes"
	"errors"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/marrow/marrow/internal/bridge"
	"github.com/marrow/marrow/internal/testenv"
	"github.com/marrow/marrow/rdb"
	"github.com/marrow/marrow/store"
)

// slowJournal keeps each unit's words, and holds its waiters while its gate is shut.
type slowJournal struct {
	mu      sync.Mutex
	units   []string
	awaited []bridge.Position
	gate    chan struct{}
	failure error
}

func (j *slowJournal) Append(unit []byte, _, _ int) bridge.Position {
	var words []string
	for line := range strings.SplitSeq(strings.TrimSpace(string(unit)), "\r\n") {
		if line[0] != '*' && line[0] != '$' {
			words = append(words, line)
		}
	}
	j.mu.Lock()
	defer j.mu.Unlock()
	j.units = append(j.units, strings.Join(words, " "))
	return bridge.Position(len(j.units))
}

func (j *slowJournal) Wait(p bridge.Position) error {
	j.mu.Lock()
	gate := j.gate
	j.awaited = append(j.awaited, p)
	j.mu.Unlock()
	if gate != nil {
		<-gate
	}
	return j.Err()
}

func (j *slowJournal) Pace() {}

func (j *slowJournal) Err() error {
	j.mu.Lock()
	defer j.mu.Unlock()
	return j.failure
}

func (j *slowJournal) fail(err error) {
	j.mu.Lock()
	defer j.mu.Unlock()
	j.failure = err
}

func openJournaled(t *testing.T, opts store.Options) (*store.DB, *slowJournal) {
	t.Helper()
	db, j := open(t, opts), new(slowJournal)
	recovery := bridge.Recover(db)
	recovery.Settle()
	recovery.Finish(j)
	return db, j
}

// returns runs fn in the background, and reports whether it has returned.
func returns(fn func()) func() bool {
	done := make(chan struct{})
	go func() {
		defer close(done)
		fn()
	}()
	return func() bool {
		synctest.Wait()
		select {
		case <-done:
			return true
		default:
			return false
		}
	}
}

func TestATransactionIsOneUnit(t *testing.T) {
	db, j := openJournaled(t, store.Options{})
	require.NoError(t, db.Set("a", "1", 0))
	errLate := errors.New("after its writes")
	require.ErrorIs(t, db.Atomic([]string{"a", "b"}, func(tx *store.Tx) error {
		must(tx.Del("a"))
		require.NoError(t, must(tx.Select(3)).Set("b", "2", 0))
		return errLate
	}), errLate)
	assert.Equal(t, []string{"SET a 1", "MULTI DEL a SELECT 3 SET b 2 EXEC"}, j.units)
	assert.Equal(t, []bridge.Position{1, 2}, j.awaited)
}

func TestWritesWaitForTheJournalAndReadsDoNot(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		db, j := openJournaled(t, store.Options{LazyExpiry: true})
		require.NoError(t, db.Set("brief", "v", time.Second))
		time.Sleep(2 * time.Second)
		j.gate = make(chan struct{})

		popped := returns(func() { assert.NoError(t, errOf3(db.BLPop(t.Context(), 0, "list"))) })
		require.False(t, popped())
		set := returns(func() { assert.NoError(t, db.Set("k", "v", 0)) })
		require.False(t, set())
		waiting := []func() bool{
			popped, set,
			returns(func() { must(db.RPush("list", "item")) }),
			returns(func() { assert.False(t, must(db.SetNX("k", "other", 0))) }), // its answer rests on the Set
			returns(func() { assert.NoError(t, db.MSet("x", "1", "y", "2")) }),
		}
		for i, returned := range waiting {
			assert.False(t, returned(), i)
		}

		assert.Equal(t, "v", must(db.Get("k")))
		require.ErrorIs(t, errOf(db.Get("brief")), store.ErrNotFound)
		assert.Contains(t, j.units, "DEL brief")
		require.NoError(t, db.AtomicAll(func(tx *store.Tx) error { return errOf(tx.Get("k")) }))
		must(db.Watch("k")).Close()

		close(j.gate)
		for i, returned := range waiting {
			assert.True(t, returned(), i)
		}
	})
}

func errOf3[T, U any](_ T, _ U, err error) error { return err }

func TestBatchWaitsOnce(t *testing.T) {
	db, j := openJournaled(t, store.Options{})
	var leaked *store.DB
	require.NoError(t, db.Batch(func(b *store.DB) error {
		leaked = b
		parallel(4, func(worker int) { fill(t, must(b.Select(worker)), 0, 50, "v", 0) })
		require.NoError(t, b.Close())
		return b.Batch(func(inner *store.DB) error { return inner.MSet("a", "1", "b", "2") })
	}))
	assert.Equal(t, []bridge.Position{201}, j.awaited)

	require.NoError(t, leaked.Set("late", "v", 0))
	assert.Equal(t, []bridge.Position{201, 202}, j.awaited, "a view that outlives its batch waits again")
	require.ErrorIs(t, db.Batch(nil), store.ErrInvalidArgument)
}

func TestAFailedJournalRefusesWritesBeforeTheyChangeAnything(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		db, j := openJournaled(t, store.Options{})
		require.NoError(t, db.Set("k", "v", 0))
		j.gate = make(chan struct{})
		errDisk := errors.New("disk full")
		returned := returns(func() { assert.ErrorIs(t, db.Set("unsafe", "v", 0), errDisk) })
		require.False(t, returned())
		j.fail(errDisk)
		close(j.gate)
		require.True(t, returned())

		before := contents(db)
		refuseAll(t, db, store.ErrLogFailed)
		assert.Equal(t, before, contents(db))
		assert.Len(t, j.units, 2)
	})
}

func refuseAll(t *testing.T, db *store.DB, want error) {
	t.Helper()
	writes := func(db *store.DB) []error {
		return []error{
			db.Set("k", "new", 0), errOf(db.Del("k")), errOf(db.Del("k", "j")), db.Rename("k", "j"), db.MSet("k", "new"),
			errOf(db.RPush("list", "a")), errOf(db.Expire("k", time.Hour)), db.FlushAll(), db.SwapDB(0, 1),
		}
	}
	errs := writes(db)
	require.NoError(t, db.AtomicAll(func(tx *store.Tx) error {
		errs = append(errs, writes((*store.DB)(tx))...)
		assert.Equal(t, "v", must(tx.Get("k")))
		return nil
	}))
	for i, err := range errs {
		require.ErrorIs(t, err, want, i)
	}
	must(db.Watch("k")).Close()
	require.NoError(t, db.Reconfigure(func(*store.Options) {}))
}

func TestRefuse(t *testing.T) {
	db, errBusy := open(t, store.Options{}), errors.New("busy")
	require.NoError(t, db.Set("k", "v", 0))
	bridge.EngineOf(db).Refuse(errBusy)
	refuseAll(t, db, errBusy)
	bridge.EngineOf(db).Refuse(nil)
	require.NoError(t, db.Set("k", "new", 0))
}

func TestRecoveryIsPassiveAndLogsWhatItThenDrops(t *testing.T) {
	var (
		clock    manualClock
		removals removalLog
		j        slowJournal
	)
	db := open(t, store.Options{Now: clock.now, OnRemove: removals.add, MaxKeys: 2, Policy: store.AllKeysLRU})
	recovery, past := bridge.Recover(db), clock.now().Add(-time.Hour)
	for _, key := range []string{"gone", "kept", "a", "b"} {
		must(db.SetArgs(key, "v", store.SetArgs{ExpireAt: past}))
	}
	for _, key := range []string{"kept", "a", "b"} {
		require.True(t, must(db.Persist(key)))
	}
	_, fits := recovery.Settle()
	require.True(t, fits)
	recovery.Finish(&j)

	assert.EqualValues(t, 2, must(db.DBSize()))
	require.Len(t, j.units, 2)
	assert.Equal(t, "DEL gone", j.units[0])
	assert.Zero(t, must(db.Exists(strings.TrimPrefix(j.units[1], "DEL "))))
	assert.Empty(t, removals.take())
	require.NoError(t, db.Set("c", "v", 0))
	assert.Len(t, removals.take(), 1)
	require.NoError(t, store.Audit(db))
}

func TestAFullStoreFitsAgainAndALargerOneDoesNot(t *testing.T) {
	testenv.SkipIfShort(t)
	for _, limit := range []int64{100 << 10, 1 << 20, 3 << 20} {
		opts := store.Options{MaxMemory: limit}
		db, n := open(t, opts), 0
		for db.Set(keyN(n), "value", 0) == nil {
			n++
		}
		var file bytes.Buffer
		require.NoError(t, writeSnapshot(t.Context(), db, &file, func() {}))
		assert.EqualValues(t, n, must(load(t, file.Bytes(), opts).DBSize()))

		recovery := bridge.Recover(open(t, store.Options{MaxMemory: limit / 2}))
		require.NoError(t, recovery.Load(rdb.NewReader(&file, rdb.ReadOptions{}), int64(file.Len())))
		need, fits := recovery.Settle()
		assert.False(t, fits)
		assert.EqualValues(t, n, need.Keys)
		assert.Greater(t, need.Memory, limit/2)
		assert.LessOrEqual(t, need.Memory, limit)
	}
}

func TestLoadRefusesWhatAStoreCannotHold(t *testing.T) {
	for want, databases := range map[string][]int{"appears twice": {3, 3}, "database 16": {16}} {
		var file bytes.Buffer
		w := must(rdb.NewWriter(&file, rdb.WriteOptions{}))
		for _, db := range databases {
			require.NoError(t, w.WriteSizeHint(db, 1<<30, 0))
			require.NoError(t, w.WriteEncoded(db, w.Encoder().AppendString(nil, "k", "v", 0)))
		}
		require.NoError(t, w.Close())
		db := open(t, store.Options{})
		require.ErrorContains(t, bridge.Recover(db).Load(rdb.NewReader(&file, rdb.ReadOptions{}), int64(file.Len())), want)
		assert.Less(t, db.Stats().UsedMemory, int64(1<<20), "the count was false")
	}
}
