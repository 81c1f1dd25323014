package replica

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"sync"
	"time"

	"github.com/marrow/marrow/internal/bell"
	"github.com/marrow/marrow/internal/recovery"
)

// A route tells a link where its primary is, and whose keys it carries.
type route struct {
	// find returns the primary's address. It is asked before each dial and each CatchUp, from any goroutine.
	find func(context.Context) (addr string, err error)
	// shard is nil outside a Cluster.
	shard *shard
}

// A link follows one primary, over one connection after another.
type link struct {
	route
	replica *Replica
	end     context.CancelFunc
	ended   chan struct{}
	moved   bell.Bell // cuts a pause short
	probe   probe

	// These belong to its goroutine, and outlive a connection.
	selected  int
	absent    recovery.Absent
	setsSlots bool // its stream has carried a SETSLOT

	mu       sync.Mutex
	progress progress
	changed  chan struct{} // nil unless someone waits for progress
	hangUp   context.CancelCauseFunc
}

var errRepointed = errors.New("the primary has moved")

// follow starts a link. Its caller is Open, or one of the replica's workers.
func (r *Replica) follow(to route) *link {
	l := &link{route: to, replica: r, ended: make(chan struct{}), moved: bell.New(), probe: newProbe(r)}
	ctx, end := context.WithCancel(r.life)
	l.end = end
	r.mu.Lock()
	r.links = append(r.links, l)
	r.mu.Unlock()
	r.workers.Go(func() {
		defer close(l.ended)
		defer l.probe.close()
		l.run(ctx)
	})
	return l
}

// drop ends a link, waits for it and forgets it. Its keys stay.
func (l *link) drop() {
	l.end()
	<-l.ended
	r := l.replica
	r.mu.Lock()
	defer r.mu.Unlock()
	r.links = slices.DeleteFunc(r.links, func(other *link) bool { return other == l })
}

// repoint makes the link find its primary again at once, and go on there from the offset that it has.
func (l *link) repoint() {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.moved.Ring(); l.hangUp != nil {
		l.hangUp(errRepointed)
	}
}

func (l *link) run(ctx context.Context) {
	t := &l.replica.timing
	for pause := t.leastPause; ; pause = min(2*pause, t.mostPause) {
		before := l.status().Offset
		err := l.attempt(ctx)
		if ctx.Err() != nil {
			return
		}
		if errors.Is(err, ErrStopped) {
			l.replica.stop(err)
			return
		}
		l.update(func(p *progress) { p.fail(err) })
		if l.status().Offset != before {
			pause = t.leastPause
		}
		select {
		case <-ctx.Done():
			return
		case <-l.moved:
		case <-time.After(pause/2 + rand.N(pause/2)):
		}
	}
}

// attempt follows the primary over one connection, and returns why that ended.
func (l *link) attempt(ctx context.Context) error {
	ctx, hangUp := context.WithCancelCause(ctx)
	defer hangUp(nil)
	l.update(func(*progress) { l.hangUp = hangUp })
	addr, err := l.find(ctx)
	if err != nil {
		return fmt.Errorf("replica: finding the primary: %w", err)
	}
	l.update(func(p *progress) { p.Addr = addr })
	c, err := l.replica.dial(ctx, addr, linkBuffer)
	if err == nil {
		err = newSession(l, c, hangUp).run(ctx)
	}
	if errors.Is(err, ErrStopped) {
		return err
	}
	if ctx.Err() != nil {
		err = context.Cause(ctx)
	}
	return fmt.Errorf("replica: %s: %w", addr, err)
}

// awaitFirstSync gives up at a refusal, or when the network has failed too often. The link goes on trying.
func (l *link) awaitFirstSync(ctx context.Context) error {
	var last error
	var synced bool
	err := l.await(ctx, func(p *progress) bool {
		synced, last = p.FullSyncs > 0, p.LastError
		return synced || p.refused || p.failures > l.replica.timing.retries
	})
	switch {
	case err != nil:
		return errors.Join(err, last)
	case !synced:
		return last
	}
	return nil
}

// update changes the link's progress, and wakes those who wait for it.
func (l *link) update(change func(*progress)) {
	l.mu.Lock()
	defer l.mu.Unlock()
	change(&l.progress)
	l.progress.reckon()
	if l.changed != nil {
		close(l.changed)
		l.changed = nil
	}
}

var errDropped = errors.New("replica: the link is no longer needed")

// await returns once the link's progress is enough.
func (l *link) await(ctx context.Context, enough func(*progress) bool) error {
	for {
		if err := l.replica.Err(); err != nil {
			return err
		}
		changed := l.unless(enough)
		if changed == nil {
			return nil
		}
		select {
		case <-changed:
		case <-ctx.Done():
			return ctx.Err()
		case <-l.replica.Done():
		case <-l.ended:
			if l.replica.Err() == nil {
				return errDropped
			}
		}
	}
}

// unless returns a channel that the next update closes, or nil if there is progress enough.
func (l *link) unless(enough func(*progress) bool) <-chan struct{} {
	l.mu.Lock()
	defer l.mu.Unlock()
	if enough(&l.progress) {
		return nil
	}
	if l.changed == nil {
		l.changed = make(chan struct{})
	}
	return l.changed
}
