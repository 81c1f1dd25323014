package clients

import (
	"context"
	"errors"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/go-redsync/redsync/v4"
	"github.com/go-redsync/redsync/v4/redis/goredis/v9"
	"github.com/hibiken/asynq"
	"github.com/redis/go-redis/v9"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestAsynqRunsSchedulesAndRetriesTasks(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		_, srv := startPlain(t)
		client := goRedis(t, &redis.Options{Dialer: srv.Dial})
		queue := asynq.NewClientFromRedisClient(client)
		for payload, delay := range map[string]time.Duration{"now": 0, "flaky": 0, "later": 2 * time.Minute} {
			_, err := queue.Enqueue(asynq.NewTask("job", []byte(payload)), asynq.ProcessIn(delay), asynq.Unique(time.Hour))
			require.NoError(t, err)
		}
		_, err := queue.Enqueue(asynq.NewTask("job", []byte("now")), asynq.Unique(time.Hour))
		assert.ErrorIs(t, err, asynq.ErrDuplicateTask)

		done := make(chan string, 3)
		worker := asynq.NewServerFromRedisClient(client, asynq.Config{LogLevel: asynq.ErrorLevel})
		require.NoError(t, worker.Start(asynq.HandlerFunc(func(ctx context.Context, task *asynq.Task) error {
			if retries, _ := asynq.GetRetryCount(ctx); retries == 0 && string(task.Payload()) == "flaky" {
				return errors.New("try again")
			}
			done <- string(task.Payload())
			return nil
		})))
		time.Sleep(3 * time.Minute)
		worker.Shutdown()
		require.Len(t, done, 3)
		assert.Equal(t, []string{"now", "flaky", "later"}, []string{<-done, <-done, <-done})

		info, err := asynq.NewInspectorFromRedisClient(client).GetQueueInfo("default")
		require.NoError(t, err)
		assert.Equal(t, []int{0, 4, 1}, []int{info.Size, info.ProcessedTotal, info.FailedTotal})
		time.Sleep(time.Minute) // for asynq's own timers
	})
}

func TestRedsyncExcludes(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		_, srv := startPlain(t)
		locks := redsync.New(goredis.NewPool(goRedis(t, &redis.Options{Dialer: srv.Dial})))
		inside := make(chan struct{}, 2)
		var holders sync.WaitGroup
		for range 8 {
			holders.Go(func() {
				lock := locks.NewMutex("lock", redsync.WithTries(1000))
				assert.NoError(t, lock.Lock())
				inside <- struct{}{}
				time.Sleep(time.Second)
				assert.Len(t, inside, 1)
				<-inside
				released, err := lock.Unlock()
				assert.True(t, released, err)
			})
		}
		holders.Wait()

		lock := locks.NewMutex("lock", redsync.WithExpiry(time.Minute))
		require.NoError(t, lock.Lock())
		time.Sleep(50 * time.Second)
		extended, err := lock.Extend()
		assert.True(t, extended, err)
		time.Sleep(50 * time.Second)
		assert.Error(t, locks.NewMutex("lock").TryLock())
		time.Sleep(11 * time.Second)
		assert.NoError(t, locks.NewMutex("lock").TryLock())
	})
}
