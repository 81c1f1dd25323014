package store_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/marrow/marrow/store"
	"github.com/marrow/marrow/stream"
)

func TestConsumersCannotGrowAStoreWithoutBound(t *testing.T) {
	const limit, groups = 256 << 10, 100
	ids := make([]store.XID, 100)
	for name, grow := range map[string]func(db *store.DB, i int) error{
		"readers": func(db *store.DB, i int) error {
			return errOf(db.XReadGroup(t.Context(), store.XReadGroupArgs{Group: "g", Consumer: keyN(i), Streams: []string{"s"}, NoAck: true}))
		},
		"claimers": func(db *store.DB, i int) error {
			return errOf(db.XAutoClaim(store.XAutoClaimArgs{Stream: "s", Group: "g", Consumer: keyN(i)}))
		},
		"long names": func(db *store.DB, i int) error {
			return errOf(db.XClaim(store.XClaimArgs{Stream: "s", Group: "g", Consumer: keyN(i) + strings.Repeat("x", 2*limit/(1+i))}))
		},
		"deliveries": func(db *store.DB, i int) error {
			return errOf(db.XReadGroup(t.Context(), store.XReadGroupArgs{Group: keyN(i % groups), Consumer: "ann", Streams: []string{"s"}}))
		},
		"forced claims": func(db *store.DB, i int) error {
			return errOf(db.XClaim(store.XClaimArgs{Stream: "s", Group: keyN(i % groups), Consumer: "ann", Messages: ids, Force: true}))
		},
		"forced nacks": func(db *store.DB, i int) error {
			return errOf(db.XNack(store.XNackArgs{Stream: "s", Group: keyN(i % groups), IDs: ids, Force: true}))
		},
	} {
		for _, policy := range []store.Policy{store.NoEviction, store.AllKeysLRU, store.VolatileLRU} {
			db := openWithGroup(t, store.Options{MaxMemory: limit, Policy: policy})
			for i := range groups {
				require.NoError(t, db.XGroupCreate("s", keyN(i), store.XNew()))
				ids[i] = xadd(db)
			}
			var err error
			for i := range 3000 {
				err = grow(db, i)
			}
			assert.ErrorIs(t, err, store.ErrOOM, "%s, %v", name, policy)
			assert.Less(t, db.Stats().UsedMemory, int64(limit*5/4), "%s, %v", name, policy)
		}
	}
}

func TestOverfullStoreLetsANewWorkerTakeOver(t *testing.T) {
	db := openWithGroup(t, store.Options{MaxMemory: 64 << 10})
	for err := error(nil); err == nil; {
		_, err = db.XAdd(store.XAddArgs{Stream: "s", Values: []string{"f", "v"}})
	}
	read := asConsumer("ann")
	read.Count = must(db.XLen("s")) - 1
	must(db.XReadGroup(t.Context(), read))
	require.ErrorIs(t, errOf(db.XReadGroup(t.Context(), read)), store.ErrOOM)

	claimed := must(db.XAutoClaim(store.XAutoClaimArgs{Stream: "s", Group: "g", Consumer: "bob", Count: read.Count})).Messages
	require.Len(t, claimed, int(read.Count))
	for _, m := range claimed {
		must(db.XAckDel("s", "g", stream.KeepRef, m.ID))
	}
	assert.Len(t, must(db.XReadGroup(t.Context(), read))[0].Messages, 1)
}
