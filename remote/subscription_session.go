package remote

import (
	"context"
	"crypto/rand"
	"sync"
	"time"

	"github.com/redis/go-redis/v9"
	"golang.org/x/sync/errgroup"
)

// session is a subscription from one gap to the next.
type session struct {
	*subscription
	fail     context.CancelCauseFunc
	watchdog *time.Timer
	links    map[redis.UniversalClient]*link
	joined   map[string]bool
	readers  sync.WaitGroup
}

func (n *session) serve(ctx context.Context) error {
	nodes, err := primaries(ctx, n.client)
	if err != nil {
		return err
	}
	n.links = make(map[redis.UniversalClient]*link, len(nodes))
	for _, node := range nodes {
		n.links[node] = newLink(ctx, node, n.prefix+rand.Text())
	}
	err = n.onLinks(ctx, func(l *link, ctx context.Context) error { return l.pubsub.Subscribe(ctx, l.beacon) })
	if err != nil {
		return err
	}
	for _, l := range n.links {
		n.readers.Go(func() { n.fail(l.read(ctx, n.message)) })
	}
	if err := n.onLinks(ctx, (*link).flush); err != nil {
		return err
	}
	ticker := time.NewTicker(n.patience / 3)
	defer ticker.Stop()
	n.changed.Ring()
	for err = n.verify(ctx); err == nil; {
		select {
		case <-n.changed:
			err = n.update(ctx)
		case <-ticker.C:
			err = n.verify(ctx)
		case <-ctx.Done():
			err = ctx.Err()
		}
	}
	return err
}

// verify proves that all that was published before it began has been heard, and puts off the watchdog.
func (n *session) verify(ctx context.Context) error {
	began := time.Now()
	nodes, err := primaries(ctx, n.client)
	if err != nil {
		return err
	}
	for _, node := range nodes {
		if n.links[node] == nil || len(nodes) != len(n.links) {
			return errMoved
		}
	}
	if err := n.onLinks(ctx, (*link).echo); err != nil {
		return err
	}
	n.watchdog.Reset(n.patience - time.Since(began))
	return nil
}

// update brings the links in line with the channels that are wanted.
func (n *session) update(ctx context.Context) error {
	var join, leave []string
	n.mu.Lock()
	for channel, taken := range n.wanted {
		if !taken || !n.joined[channel] {
			join, n.wanted[channel], n.joined[channel] = append(join, channel), true, true
		}
	}
	for channel := range n.joined {
		if !n.wanted[channel] {
			leave = append(leave, channel)
			delete(n.joined, channel)
		}
	}
	n.mu.Unlock()
	if err := n.onLinks(ctx, func(l *link, ctx context.Context) error { return l.update(ctx, join, leave) }); err != nil {
		return err
	}
	for _, channel := range join {
		n.up(channel)
	}
	return nil
}

func (n *session) hangUp(context.Context) error {
	for _, l := range n.links {
		n.readers.Go(func() { _ = l.pubsub.Close() })
	}
	n.readers.Wait()
	return nil
}

// onLinks runs a step on every link at once, until the first error.
func (n *session) onLinks(ctx context.Context, step func(*link, context.Context) error) error {
	group, ctx := errgroup.WithContext(ctx)
	for _, l := range n.links {
		group.Go(func() error { return boundedDo(ctx, func(ctx context.Context) error { return step(l, ctx) }) })
	}
	return group.Wait()
}
