package store_test

import (
	"context"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/marrow/marrow/store"
	"github.com/marrow/marrow/stream"
)

func xadd(db *store.DB) store.XID {
	return must(db.XAdd(store.XAddArgs{Stream: "s", Values: []string{"f", "v"}}))
}

// openWithGroup returns a store whose empty stream "s" has the group "g".
func openWithGroup(t *testing.T, opts store.Options) *store.DB {
	db := open(t, opts)
	require.NoError(t, db.XGroupCreateMkStream("s", "g", store.XNew()))
	return db
}

func asConsumer(name string) store.XReadGroupArgs {
	return store.XReadGroupArgs{Group: "g", Consumer: name, Streams: []string{"s"}, Block: true}
}

type readOutcome struct {
	ids []store.XID
	err error
}

// startRead runs a read until it has a result or is blocked.
func startRead[A any](ctx context.Context, read func(context.Context, A) ([]store.XStream, error), args A) <-chan readOutcome {
	done := make(chan readOutcome, 1)
	go func() {
		var out readOutcome
		var got []store.XStream
		got, out.err = read(ctx, args)
		for _, s := range got {
			for _, m := range s.Messages {
				out.ids = append(out.ids, m.ID)
			}
		}
		done <- out
	}()
	synctest.Wait()
	return done
}

func TestXReadWaitsForWhatCameAfterItsStart(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		db := open(t, store.Options{})
		xadd(db)
		args := store.XReadArgs{Streams: []string{"other", "s"}, Block: true}
		first, second := startRead(t.Context(), db.XRead, args), startRead(t.Context(), db.XRead, args)
		must(db.Del("s"))
		require.NoError(t, db.Set("s", "not a stream", 0))
		must(db.Del("s"))
		time.Sleep(time.Second)

		var want readOutcome
		require.NoError(t, db.Atomic([]string{"s"}, func(tx *store.Tx) error {
			want.ids = []store.XID{xadd((*store.DB)(tx)), xadd((*store.DB)(tx))}
			return nil
		}))
		assert.Equal(t, want, <-first)
		assert.Equal(t, want, <-second)

		args.Timeout = time.Minute
		assert.ErrorIs(t, errOf(db.XRead(t.Context(), args)), store.ErrNotFound)
	})
}

func TestXReadGroupServesInOrderOfArrival(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		db := openWithGroup(t, store.Options{})
		ctx, cancel := context.WithCancel(t.Context())
		ann, bob, cy := startRead(ctx, db.XReadGroup, asConsumer("ann")), startRead(ctx, db.XReadGroup, asConsumer("bob")), startRead(ctx, db.XReadGroup, asConsumer("cy"))
		assert.Equal(t, []store.XID{xadd(db)}, (<-ann).ids)
		assert.Equal(t, []store.XID{xadd(db)}, (<-bob).ids)
		cancel()
		assert.ErrorIs(t, (<-cy).err, context.Canceled)
		assert.EqualValues(t, 2, must(db.XPending("s", "g")).Count)
	})
}

func TestXReadGroupEndsWithItsGroup(t *testing.T) {
	for name, c := range map[string]struct {
		end  func(*store.DB) error
		want error
	}{
		"deleted":   {func(db *store.DB) error { return errOf(db.Del("s")) }, store.ErrNoGroup},
		"destroyed": {func(db *store.DB) error { return errOf(db.XGroupDestroy("s", "g")) }, store.ErrNoGroup},
		"expired":   {func(db *store.DB) error { return errOf(db.Expire("s", time.Hour)) }, store.ErrNoGroup},
		"replaced":  {func(db *store.DB) error { return db.Set("s", "v", 0) }, store.ErrWrongType},
		"closed":    {(*store.DB).Close, store.ErrClosed},
	} {
		synctest.Test(t, func(t *testing.T) {
			db := openWithGroup(t, store.Options{})
			waiting := startRead(t.Context(), db.XReadGroup, asConsumer("ann"))
			require.NoError(t, c.end(db))
			assert.ErrorIs(t, (<-waiting).err, c.want, name)
		})
	}
}

func TestXReadGroupWaitsToClaim(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		db := openWithGroup(t, store.Options{})
		args := asConsumer("bob")
		args.Claim = store.Some(time.Minute)
		ann, bob := startRead(t.Context(), db.XReadGroup, asConsumer("ann")), startRead(t.Context(), db.XReadGroup, args)
		ids, start := []store.XID{xadd(db)}, time.Now()
		assert.Equal(t, ids, (<-ann).ids)
		assert.Equal(t, ids, (<-bob).ids)
		assert.Equal(t, time.Minute, time.Since(start))

		bob = startRead(t.Context(), db.XReadGroup, args)
		must(db.XClaim(store.XClaimArgs{Stream: "s", Group: "g", Consumer: "ann", Messages: ids, Idle: 50 * time.Second}))
		assert.Equal(t, ids, (<-bob).ids)
		assert.Equal(t, 70*time.Second, time.Since(start))

		bob = startRead(t.Context(), db.XReadGroup, args)
		must(db.XNack(store.XNackArgs{Stream: "s", Group: "g", IDs: ids}))
		assert.Equal(t, ids, (<-bob).ids)
		assert.Equal(t, 70*time.Second, time.Since(start))
	})
}

func TestOnlyEntriesDisturbAWatchOnAStream(t *testing.T) {
	db := openWithGroup(t, store.Options{})
	disturbs := func(write func()) bool {
		w := must(db.Watch("s"))
		defer w.Close()
		write()
		return w.Spoiled()
	}
	var ids []store.XID
	assert.True(t, disturbs(func() { ids = append(ids, xadd(db), xadd(db), xadd(db)) }))
	assert.False(t, disturbs(func() {
		require.NoError(t, db.XGroupCreate("s", "slow", store.XAfter(store.XID{})))
		must(db.XReadGroup(t.Context(), asConsumer("ann")))
		must(db.XAutoClaim(store.XAutoClaimArgs{Stream: "s", Group: "g", Consumer: "bob"}))
		must(db.XAck("s", "g", ids[0]))
		assert.Equal(t, []stream.Outcome{stream.Referenced}, must(db.XAckDel("s", "g", stream.Acked, ids[1])))
		require.NoError(t, db.XSetID("s", stream.MaxID(), store.XSetIDArgs{}))
		must(db.XTrimMaxLen("s", 3))
	}))
	assert.True(t, disturbs(func() { must(db.XDel("s", ids[0])) }))
	assert.True(t, disturbs(func() { must(db.XTrimMinID("s", ids[2])) }))
}

func TestFullStoreDrainsItsStream(t *testing.T) {
	db := openWithGroup(t, store.Options{MaxMemory: 256 << 10})
	entry := store.XAddArgs{Stream: "s", Values: []string{"f", strings.Repeat("v", 100)}}
	var err error
	for err == nil {
		_, err = db.XAdd(entry)
	}
	require.ErrorIs(t, err, store.ErrOOM)
	assert.InEpsilon(t, 256<<10, must(db.MemoryUsage("s")), 0.25)

	for _, m := range must(db.XReadGroup(t.Context(), asConsumer("ann")))[0].Messages {
		require.Equal(t, []stream.Outcome{stream.Deleted}, must(db.XAckDel("s", "g", stream.KeepRef, m.ID)))
	}
	assert.Less(t, must(db.MemoryUsage("s")), int64(1500))
	assert.NoError(t, errOf(db.XAdd(entry)))
}

func TestXRangeSeqEndsThoughTheStreamGrows(t *testing.T) {
	db := open(t, store.Options{})
	var want, got []store.XID
	for range 1000 {
		want = append(want, xadd(db))
	}
	for m, err := range db.XRangeSeq("s", want[1], stream.MaxID()) {
		require.NoError(t, err)
		got = append(got, m.ID)
		xadd(db)
	}
	assert.Equal(t, want[1:], got)
}

func TestStreamCopyIsIndependent(t *testing.T) {
	db := openWithGroup(t, store.Options{})
	id := xadd(db)
	must(db.XReadGroup(t.Context(), asConsumer("ann")))
	value, _, err := db.Export("s")
	require.NoError(t, err)
	require.NoError(t, db.Import("copy", value, time.Time{}))
	before := must(db.XInfoStreamFull("s", 0))
	must(db.XAckDel("s", "g", stream.KeepRef, id))
	assert.Equal(t, before, must(db.XInfoStreamFull("copy", 0)))
}

func TestStreamArgumentsAreChecked(t *testing.T) {
	db, pair, one := openWithGroup(t, store.Options{}), []string{"f", "v"}, []string{"s"}
	for i, err := range []error{
		errOf(db.XAdd(store.XAddArgs{Stream: "s", Values: one})),
		errOf(db.XAdd(store.XAddArgs{Stream: "s", Values: pair, IdempotentID: "i"})),
		errOf(db.XAdd(store.XAddArgs{Stream: "s", Values: pair, ProducerID: "p", AutoSeq: true})),
		errOf(db.XRangeN("s", store.XID{}, stream.MaxID(), -1)),
		errOf(db.XTrimMaxLen("s", -1)),
		errOf(db.XRead(t.Context(), store.XReadArgs{})),
		errOf(db.XRead(t.Context(), store.XReadArgs{Streams: one, From: make([]store.XStart, 2)})),
		errOf(db.XReadGroup(t.Context(), store.XReadGroupArgs{Group: "g", Streams: one, From: []store.XStart{store.XLast()}})),
		errOf(db.XReadGroup(t.Context(), store.XReadGroupArgs{Group: "g", Streams: one, Claim: store.Some(-time.Second)})),
		db.XSetID("s", store.XID{}, store.XSetIDArgs{EntriesAdded: store.Some(int64(-1))}),
		db.XIdmpRecord("s", "", "i", store.XID{}),
	} {
		assert.ErrorIs(t, err, store.ErrInvalidArgument, i)
	}
	assert.ErrorIs(t, db.XCfgSet(store.XCfgSetArgs{Stream: "s", Duration: time.Millisecond}), stream.ErrBadWindow)
}

func TestTimeoutAloneMakesAReadWait(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		db := openWithGroup(t, store.Options{})
		plain := startRead(t.Context(), db.XRead, store.XReadArgs{Streams: []string{"s"}, Timeout: time.Second})
		grouped := startRead(t.Context(), db.XReadGroup, store.XReadGroupArgs{Group: "g", Streams: []string{"s"}, Timeout: time.Second})
		want := readOutcome{ids: []store.XID{xadd(db)}}
		assert.Equal(t, want, <-plain)
		assert.Equal(t, want, <-grouped)
	})
}

func TestAClaimedMessageTellsOfItsLastDelivery(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		db, args := openWithGroup(t, store.Options{}), asConsumer("ann")
		xadd(db)
		must(db.XReadGroup(t.Context(), args))
		time.Sleep(90 * time.Second)
		xadd(db)

		args.Claim = store.Some(time.Minute)
		got := must(db.XReadGroup(t.Context(), args))[0]
		require.Len(t, got.Messages, 2)
		assert.Equal(t, &stream.Delivery{Idle: 90 * time.Second, Deliveries: 1}, got.Messages[0].Claimed)
		assert.Nil(t, got.Messages[1].Claimed)
		assert.False(t, got.History)

		args.From = []store.XStart{store.XAfter(store.XID{})}
		assert.True(t, must(db.XReadGroup(t.Context(), args))[0].History)
		assert.Equal(t, 100*time.Second, must(db.XInfoStream("s")).Window.Duration)
	})
}
