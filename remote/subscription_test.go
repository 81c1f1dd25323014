package remote

import (
	"context"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/marrow/marrow/internal/testenv"
)

// subscriptionEvents subscribes, and returns a way to skip to an event.
func subscriptionEvents(t *testing.T, addr string, patience time.Duration) (s *subscription, until func(event string) (skipped []string)) {
	client, events := redis.NewUniversalClient(cacheAt(addr)), make(chan string, 1000)
	s = subscribe(client, "own#", patience, listener{
		message: func(channel, payload string) { events <- channel + ": " + payload },
		up:      func(channel string) { events <- "up " + channel },
		down:    func(error) { events <- "down" },
	})
	t.Cleanup(func() { s.close(); _ = client.Close() })
	return s, func(want string) (skipped []string) {
		for {
			select {
			case event := <-events:
				if event == want {
					return skipped
				}
				skipped = append(skipped, event)
			case <-time.After(time.Minute):
				require.Fail(t, "waited in vain for "+want)
			}
		}
	}
}

func TestSubscriptionAddsAndRemovesChannels(t *testing.T) {
	t.Parallel()
	server := testenv.RedisEngine.Node(t)
	s, until := subscriptionEvents(t, server.Addr, time.Minute)
	s.add("a")
	until("up a")
	server.Do("PUBLISH", "a", "1")
	assert.Empty(t, until("a: 1"))
	s.remove("a")
	s.add("b")
	until("up b")
	server.Do("PUBLISH", "a", "2")
	server.Do("PUBLISH", "b", "3")
	assert.Empty(t, until("b: 3"))
	server.Do("CLIENT", "KILL", "TYPE", "pubsub")
	assert.Equal(t, []string{"down"}, until("up b"))
}

func TestSubscriptionFindsThatCommandsGoElsewhere(t *testing.T) {
	t.Parallel()
	old, next := testenv.RedisEngine.Node(t), testenv.RedisEngine.Node(t)
	proxy := testenv.NewProxy(t, old.Addr)
	s, until := subscriptionEvents(t, proxy.Addr, time.Second)
	s.add("a")
	until("up a")
	proxy.Retarget(next.Addr)
	old.Do("CLIENT", "KILL", "TYPE", "normal") // the subscription's own link stays healthy
	until("down")
	testenv.Await(t, "the move", func() bool { return next.Client.PubSubNumSub(t.Context(), "a").Val()["a"] == 1 })
}

func TestBoundedLeavesACallThatIgnoresItsContext(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	err := boundedDo(ctx, func(context.Context) error {
		cancel()
		<-t.Context().Done()
		return nil
	})
	assert.ErrorIs(t, err, context.Canceled)
}
