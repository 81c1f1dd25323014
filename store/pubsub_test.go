package store_test

import (
	"context"
	"strconv"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/marrow/marrow/store"
)

// queuedMessages empties a subscription, inside a synctest bubble.
func queuedMessages(t *testing.T, sub *store.Subscription) (messages []store.Message) {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), time.Nanosecond)
	defer cancel()
	for m, err := range sub.Messages(ctx) {
		if err == nil {
			messages = append(messages, m)
		}
	}
	return messages
}

func TestPubSub(t *testing.T) {
	inBubble(t, "channels, patterns and shard channels", store.Options{}, func(t *testing.T, db *store.DB) {
		both, shard := must(db.Subscribe("news", "news", "sport")), must(db.SSubscribe("news"))
		require.NoError(t, both.PSubscribe("n*"))
		assert.EqualValues(t, 2, must(must(db.Select(5)).Publish("news", "1")))
		assert.EqualValues(t, 1, must(db.SPublish("news", "2")))
		assert.Equal(t, []store.Message{{Channel: "news", Payload: "1"}, {Channel: "news", Pattern: "n*", Payload: "1"}}, queuedMessages(t, both))
		assert.Equal(t, []store.Message{{Channel: "news", Payload: "2"}}, queuedMessages(t, shard))

		assert.Equal(t, []string{"news", "sport"}, must(db.PubSubChannels("")))
		assert.Equal(t, []string{"news"}, must(db.PubSubShardChannels("n*")))
		assert.Equal(t, []int64{1, 0}, must(db.PubSubNumSub("news", "x")))
		assert.EqualValues(t, 1, must(db.PubSubNumPat()))

		both.Unsubscribe()
		assert.EqualValues(t, 1, must(db.Publish("news", "3")))
		both.Close()
		assert.Zero(t, must(db.Publish("news", "4")))
		require.ErrorIs(t, errOf(both.Receive(t.Context())), store.ErrClosed)
		require.ErrorIs(t, both.Subscribe("news"), store.ErrClosed)
	})
	inBubble(t, "a slow subscriber is cut off, and told after its last message", store.Options{}, func(t *testing.T, db *store.DB) {
		slow, quick := must(db.Subscribe("c")), must(db.Subscribe("c"))
		const sent = 100
		padding := strings.Repeat(" ", store.DefaultBacklog/(sent/2))
		for i := range sent {
			must(db.Publish("c", strconv.Itoa(i)+padding))
			must(quick.Receive(t.Context()))
		}
		assert.EqualValues(t, 1, must(db.Publish("c", "only the quick one counts")))
		received := 0
		for m, err := range slow.Messages(t.Context()) {
			if err != nil {
				require.ErrorIs(t, err, store.ErrSlowSubscriber)
				break
			}
			require.Equal(t, strconv.Itoa(received), strings.TrimSpace(m.Payload))
			received++
		}
		assert.Equal(t, sent/2-1, received)
	})
	inBubble(t, "Close ends every receiver", store.Options{}, func(t *testing.T, db *store.DB) {
		sub := must(db.Subscribe("c"))
		receive := func() (string, error) {
			m, err := sub.Receive(t.Context())
			return m.Payload, err
		}
		a, b, c := startWaiting(receive), startWaiting(receive), startWaiting(receive)
		must(db.Publish("c", "first"))
		synctest.Wait()
		require.NoError(t, db.Close())
		closed := store.ErrClosed.Error()
		assert.ElementsMatch(t, []string{"first", closed, closed}, []string{a.got(), b.got(), c.got()})
		require.ErrorIs(t, errOf(db.Subscribe("c")), store.ErrClosed)
		require.ErrorIs(t, errOf(db.Publish("c", "")), store.ErrClosed)
	})
}

func TestKeyspaceEvents(t *testing.T) {
	opts := store.Options{KeyspaceEvents: must(store.ParseEvents("Kxe")), MaxKeys: 1, Policy: store.AllKeysLRU}
	inBubble(t, "expiry and eviction", opts, func(t *testing.T, db *store.DB) {
		sub := must(db.PSubscribe("*"))
		require.NoError(t, db.Set("old", "v", 0))
		require.NoError(t, must(db.Select(2)).Set("brief", "v", time.Second))
		time.Sleep(time.Minute)
		assert.Equal(t, []store.Message{
			{Channel: "__keyspace@0__:old", Pattern: "*", Payload: "evicted"},
			{Channel: "__keyspace@2__:brief", Pattern: "*", Payload: "expired"},
		}, queuedMessages(t, sub))
	})
	inBubble(t, "a woken pop follows its push", store.Options{KeyspaceEvents: store.KeyeventChannel | store.CommonEvents}, func(t *testing.T, db *store.DB) {
		sub := must(db.PSubscribe("*"))
		waitToPop(t.Context(), db, 0, "q")
		must(db.RPush("q", "x"))
		var events []string
		for _, m := range queuedMessages(t, sub) {
			events = append(events, strings.TrimPrefix(m.Channel, "__keyevent@0__:")+" "+m.Payload)
		}
		assert.Equal(t, []string{"rpush q", "lpop q", "del q"}, events)
	})
}

func TestEventLetters(t *testing.T) {
	for letters, want := range map[string]string{"": "", "KEA": "AKE", "EKg$lshzxetda": "AKE", "mlKn": "lnKm", "AnocmVS": "AnocmSV"} {
		assert.Equal(t, want, must(store.ParseEvents(letters)).String())
	}
	require.ErrorIs(t, errOf(store.ParseEvents("KQ")), store.ErrInvalidArgument)
}
