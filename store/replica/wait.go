package replica

import (
	"context"
	"errors"
	"fmt"
)

// CatchUp returns once every write that the primary has made by now is applied, so that a caller can read what it
// has just written there. That costs a round trip, which callers at the same time share. It fails if the
// primary cannot be asked. After a failover it waits for what the new primary has, which may lack that write.
func (r *Replica) CatchUp(ctx context.Context) error {
	if r.cluster != nil {
		return r.cluster.catchUp(ctx)
	}
	return r.currentLinks()[0].catchUp(ctx)
}

func (l *link) catchUp(ctx context.Context) error {
	for reached := false; !reached; {
		var syncs int64
		if err := l.await(ctx, func(p *progress) bool { syncs = p.syncs(); return true }); err != nil {
			return err
		}
		addr, err := l.find(ctx)
		if err != nil {
			return fmt.Errorf("replica: finding the primary: %w", err)
		}
		m, err := l.measure(ctx, addr)
		if err != nil {
			return fmt.Errorf("replica: asking %s for its offset: %w", addr, err)
		}
		err = l.await(ctx, func(p *progress) bool {
			reached = p.reached(m)
			return reached || p.syncs() != syncs
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// WaitOffset returns once the primary's stream is applied up to an offset, such as the master_repl_offset that its
// INFO gave after a write. Offsets carry over a failover, but start again if a primary restarts without its data;
// [Replica.CatchUp] allows for that. With several shards, each of which has its own, it fails.
func (r *Replica) WaitOffset(ctx context.Context, offset int64) error {
	links := r.currentLinks()
	if len(links) != 1 {
		return errors.New("replica: each shard has offsets of its own: use CatchUp")
	}
	return links[0].await(ctx, func(p *progress) bool { return p.Offset >= offset })
}
