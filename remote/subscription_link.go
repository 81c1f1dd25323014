package remote

import (
	"context"
	"sync"

	"github.com/redis/go-redis/v9"

	"github.com/marrow/marrow/internal/bell"
)

// A script with flags, and without no-writes among them, is refused by a replica.
const beaconScript = "#!lua flags=allow-oom\nreturn redis.call('PUBLISH', ARGV[1], '')"

// link is a session's connection to one primary.
type link struct {
	node           redis.UniversalClient
	pubsub         *redis.PubSub
	beacon         string // a channel that only this link listens to
	ponged, echoed bell.Bell
}

// newLink does no I/O.
func newLink(ctx context.Context, node redis.UniversalClient, beacon string) *link {
	return &link{node, node.Subscribe(ctx), beacon, bell.New(), bell.New()}
}

// primaries returns a client for each server that takes writes. It asks a Cluster afresh.
func primaries(ctx context.Context, client redis.UniversalClient) ([]redis.UniversalClient, error) {
	cluster, ok := client.(interface {
		ForEachMaster(context.Context, func(context.Context, *redis.Client) error) error
	})
	if !ok {
		return []redis.UniversalClient{client}, nil
	}
	return bounded(ctx, func(ctx context.Context) (nodes []redis.UniversalClient, err error) {
		var mu sync.Mutex
		err = cluster.ForEachMaster(ctx, func(_ context.Context, node *redis.Client) error {
			mu.Lock()
			defer mu.Unlock()
			nodes = append(nodes, node)
			return nil
		})
		if err == nil && len(nodes) == 0 {
			err = errMoved
		}
		return nodes, err
	})
}

// read passes messages on until the link can no longer be trusted.
func (l *link) read(ctx context.Context, message func(channel, payload string)) error {
	for confirmed := false; ctx.Err() == nil; {
		reply, err := l.pubsub.Receive(ctx)
		if err != nil {
			return err
		}
		switch reply := reply.(type) {
		case *redis.Pong:
			l.ponged.Ring()
		case *redis.Message:
			if reply.Channel == l.beacon {
				l.echoed.Ring()
			} else {
				message(reply.Channel, reply.Payload)
			}
		case *redis.Subscription:
			if reply.Channel == l.beacon && confirmed { // the only sign that go-redis has changed connections
				return errReconnected
			}
			confirmed = confirmed || reply.Channel == l.beacon
		}
	}
	return ctx.Err()
}

func (l *link) update(ctx context.Context, join, leave []string) error {
	if len(leave) > 0 {
		if err := l.pubsub.Unsubscribe(ctx, leave...); err != nil {
			return err
		}
	}
	if len(join) == 0 {
		return nil
	}
	if err := l.pubsub.Subscribe(ctx, join...); err != nil {
		return err
	}
	return l.flush(ctx)
}

// flush returns once the server has accepted all that was sent on the link.
func (l *link) flush(ctx context.Context) error {
	if err := l.pubsub.Ping(ctx); err != nil {
		return err
	}
	return l.ponged.Wait(ctx)
}

// echo sends a message to the link by the way that commands go, and waits for it.
func (l *link) echo(ctx context.Context) error {
	switch heard, err := l.node.Eval(ctx, beaconScript, nil, l.beacon).Int(); {
	case err != nil:
		return err
	case heard == 0:
		return errMoved
	}
	return l.echoed.Wait(ctx)
}
