package store_test

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/marrow/marrow/store"
	"github.com/marrow/marrow/stream"
)

// The text commands call the general forms, so the comparisons with Redis never reach these.

func TestShorthandsForAKeysTTL(t *testing.T) {
	db := open(t, store.Options{Now: new(manualClock).now})
	require.NoError(t, db.Set("k", "v", 0))
	for i, step := range []struct {
		expire     func(string, time.Duration) (bool, error)
		ask, leave time.Duration
	}{
		{db.ExpireXX, 1, 0}, {db.ExpireGT, 2, 0}, {db.ExpireNX, 5, 5}, {db.ExpireNX, 6, 5}, {db.ExpireXX, 7, 7},
		{db.ExpireGT, 4, 7}, {db.ExpireGT, 9, 9}, {db.ExpireLT, 10, 9}, {db.ExpireLT, 3, 3}, {db.PExpire, 8, 8},
	} {
		assert.Equal(t, step.ask == step.leave, must(step.expire("k", step.ask*time.Hour)), i)
		ttl, _, err := db.PTTL("k")
		require.NoError(t, err)
		assert.Equal(t, step.leave*time.Hour, ttl, i)
	}
	at := db.Now().Add(time.Minute)
	require.True(t, must(db.PExpireAt("k", at)))
	got, _, err := db.PExpireTime("k")
	require.NoError(t, err)
	assert.Equal(t, at, got)
	assert.EqualValues(t, 1, must(db.Unlink("k", "missing")))
}

func TestShorthandsForAFieldsTTL(t *testing.T) {
	db := open(t, store.Options{Now: new(manualClock).now})
	require.True(t, must(db.HSetEX("k", "f", "v")))
	assert.Equal(t, []store.Maybe[string]{store.Some("v")}, must(db.HGetEX("k", "f")))
	check := func(want time.Duration, statuses []store.FieldStatus, status store.FieldStatus) {
		t.Helper()
		assert.Equal(t, []store.FieldStatus{status}, statuses)
		for _, read := range []func(string, ...string) ([]store.FieldExpiry, error){db.HPTTL, db.HExpireTime, db.HPExpireTime} {
			assert.Equal(t, []store.FieldExpiry{{Exists: true, HasTTL: true, TTL: want, At: db.Now().Add(want)}}, must(read("k", "f")))
		}
	}
	later := store.HExpireArgs{GT: true}
	check(time.Hour, must(db.HPExpire("k", time.Hour, "f")), store.FieldUpdated)
	check(time.Hour, must(db.HPExpireWithArgs("k", time.Second, later, "f")), store.FieldUnchanged)
	check(time.Minute, must(db.HPExpireAt("k", db.Now().Add(time.Minute), "f")), store.FieldUpdated)
	check(time.Minute, must(db.HPExpireAtWithArgs("k", db.Now().Add(time.Second), later, "f")), store.FieldUnchanged)
}

func TestShorthandsForReservingAFilter(t *testing.T) {
	db := open(t, store.Options{})
	require.NoError(t, db.BFReserveNonScaling("bloom", 0.01, 100))
	require.NoError(t, db.CFReserve("plain", 1024))
	require.NoError(t, db.CFReserveBucketSize("wide", 1024, 8))
	require.NoError(t, db.CFReserveMaxIterations("patient", 1024, 77))
	bloom, plain := must(db.BFInfo("bloom")), must(db.CFInfo("plain"))
	assert.Equal(t, []int64{100, 0}, []int64{bloom.Capacity, bloom.ExpansionRate})
	assert.GreaterOrEqual(t, plain.NumBuckets*plain.BucketSize, int64(1024))
	assert.EqualValues(t, 8, must(db.CFInfo("wide")).BucketSize)
	assert.EqualValues(t, 77, must(db.CFInfo("patient")).MaxIteration)
}

func TestShorthandsForStreams(t *testing.T) {
	db := open(t, store.Options{})
	first, second := store.XID{Ms: 1}, store.XID{Ms: 2}
	for _, id := range []store.XID{first, second} {
		must(db.XAdd(store.XAddArgs{Stream: "k", ID: id, Values: []string{"f", "v"}}))
	}
	backward := must(db.XRevRange("k", stream.MaxID(), store.XID{}))
	require.Len(t, backward, 2)
	assert.Equal(t, []store.XID{second, first}, []store.XID{backward[0].ID, backward[1].ID})

	require.EqualError(t, db.XGroupSetID("k", "g", store.XNew()), `store: stream "k" has no consumer group "g"`)
	require.NoError(t, db.XGroupCreate("k", "g", store.XNew()))
	require.NoError(t, db.XGroupSetID("k", "g", store.XAfter(first)))
	assert.Equal(t, first, must(db.XInfoGroups("k"))[0].LastID)
}

func TestASubscriptionsOtherKindsAndBacklog(t *testing.T) {
	db := open(t, store.Options{})
	s := must(db.PSubscribe("a*"))
	defer s.Close()
	require.NoError(t, s.SSubscribe("ab"))
	assert.Equal(t, []int64{1, 0}, must(db.PubSubShardNumSub("ab", "ac")))
	s.SUnsubscribe("ab")
	assert.Equal(t, []int64{0, 1}, []int64{must(db.SPublish("ab", "x")), must(db.PubSubNumPat())})
	s.PUnsubscribe("a*")
	assert.Zero(t, must(db.Publish("ab", "x")))

	require.NoError(t, s.Subscribe("c"))
	s.SetBacklog(1000)
	for range 3 {
		must(db.Publish("c", strings.Repeat("x", 600)))
	}
	var err error
	for i := 0; i < 3 && err == nil; i++ {
		_, err = s.Receive(t.Context())
	}
	require.ErrorIs(t, err, store.ErrSlowSubscriber)
}
