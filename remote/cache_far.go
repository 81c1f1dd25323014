package remote

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/redis/go-redis/v9"
)

// farBatch is how many keys go in one round trip.
const farBatch = 256

var errFarReply = errors.New("remote: a script's reply is malformed")

// farLevel is a cache's entries in Redis. Every script is safe to repeat, as go-redis may.
type farLevel struct {
	client   redis.UniversalClient
	prefix   string // of the keys, and also the channel
	timeout  time.Duration
	trusting bool
}

// farCall is one run of a script.
type farCall struct {
	key  string
	args []any
}

func (f *farLevel) call(key string, args ...any) farCall {
	return farCall{f.prefix + key, append([]any{f.trusting}, args...)}
}

// farTrip bounds one round trip.
func farTrip[T any](ctx context.Context, f *farLevel, trip func(context.Context) (T, error)) (T, error) {
	limited, cancel := context.WithTimeout(ctx, f.timeout)
	defer cancel()
	result, err := bounded(limited, trip)
	if err != nil && ctx.Err() == nil && limited.Err() != nil {
		err = fmt.Errorf("no reply from Redis in %v: %w", f.timeout, err)
	}
	return result, err
}

// run stops at the first batch with an error. It returns the replies that it has, failed ones too.
func (f *farLevel) run(ctx context.Context, script *redis.Script, calls ...farCall) (replies []*redis.Cmd, err error) {
	for batch := range slices.Chunk(calls, farBatch) {
		more, err := farTrip(ctx, f, func(ctx context.Context) ([]*redis.Cmd, error) {
			if len(batch) == 1 {
				reply := script.Run(ctx, f.client, []string{batch[0].key}, batch[0].args...)
				return []*redis.Cmd{reply}, reply.Err()
			}
			pipe, replies := f.client.Pipeline(), make([]*redis.Cmd, len(batch))
			for i, call := range batch {
				replies[i] = script.Eval(ctx, pipe, []string{call.key}, call.args...)
			}
			_, err := pipe.Exec(ctx)
			return replies, err
		})
		if replies = append(replies, more...); err != nil {
			return replies, err
		}
	}
	return replies, nil
}

// farEntry is what a read found: a body, a lease, or neither.
type farEntry struct {
	body, lease string
	deadline    time.Time // no later than the body's
}

// reading asks for a key's body, if it has one.
func (f *farLevel) reading(key string) farCall { return f.call(key, "", 0, 0) }

// leasing asks for a key's body if that has more than least to live, and otherwise for a lease.
func (f *farLevel) leasing(key string, leaseTTL, least time.Duration) farCall {
	return f.call(key, newLease{}, farMillis(leaseTTL), least.Milliseconds())
}

// newLease is another lease each time that it is sent. Otherwise a command that go-redis repeats
// could bring back one that a delete had taken from the loads that share it.
type newLease struct{}

func (newLease) MarshalBinary() ([]byte, error) { return []byte(rand.Text()[:leaseSize]), nil }

func (f *farLevel) fetch(ctx context.Context, calls ...farCall) ([]farEntry, error) {
	began := time.Now()
	replies, err := f.run(ctx, cacheFetch, calls...)
	if err != nil {
		return nil, err
	}
	entries := make([]farEntry, len(replies))
	for i, reply := range replies {
		parts, _ := reply.Slice()
		if len(parts) == 0 {
			return nil, errFarReply
		}
		if text, _ := parts[0].(string); len(parts) == 1 {
			entries[i].lease = text
		} else {
			ttl, _ := parts[1].(int64)
			entries[i] = farEntry{body: text, deadline: began.Add(time.Duration(ttl) * time.Millisecond)}
		}
	}
	return entries, nil
}

func (f *farLevel) filling(key, lease, body string, ttl time.Duration) farCall {
	return f.call(key, lease, body, farMillis(ttl))
}

// answers tries a key's server with a fill that has no lease. A read would fail for good on a value too large for the timeout.
func (f *farLevel) answers(ctx context.Context, key string) bool {
	_, err := f.run(ctx, cacheFill, f.filling(key, "", "", 0))
	return err == nil
}

func (f *farLevel) writing(n notice, body string, ttl time.Duration, doneIn string) farCall {
	return f.call(n.key, f.prefix, n.String(), body, farMillis(ttl), doneIn)
}

// farMillis rounds up, as Redis refuses a TTL of 0.
func farMillis(d time.Duration) int64 { return max(millis(d), 1) }

// clear deletes every entry and lease that is there throughout, and then tells the instances.
func (f *farLevel) clear(ctx context.Context) error {
	nodes, err := farTrip(ctx, f, func(ctx context.Context) ([]redis.UniversalClient, error) { return primaries(ctx, f.client) })
	if err != nil {
		return err
	}
	for _, node := range nodes {
		for cursor, more := uint64(0), true; more; more = cursor != 0 {
			from := cursor
			if cursor, err = farTrip(ctx, f, func(ctx context.Context) (uint64, error) { return f.sweep(ctx, node, from) }); err != nil {
				return err
			}
		}
	}
	_, err = farTrip(ctx, f, func(ctx context.Context) (int64, error) {
		return nodes[0].Publish(ctx, f.prefix, noticeOfAll).Result()
	})
	return err
}

var globEscaper = strings.NewReplacer(`\`, `\\`, `*`, `\*`, `?`, `\?`, `[`, `\[`)

// sweep deletes what one step of a node's SCAN finds.
func (f *farLevel) sweep(ctx context.Context, node redis.UniversalClient, cursor uint64) (uint64, error) {
	keys, next, err := node.Scan(ctx, cursor, globEscaper.Replace(f.prefix)+"*", 4*farBatch).Result()
	if err != nil {
		return 0, err
	}
	pipe := f.client.Pipeline()
	for _, key := range keys {
		pipe.Del(ctx, key)
	}
	_, err = pipe.Exec(ctx)
	return next, err
}
