package replica

import (
	"context"
	"slices"
	"time"

	"github.com/marrow/marrow/internal/slot"
)

// holdBack comes before each command. A source deletes a key only once its target has it, but the target's stream
// may be the slower. So during a resharding a delete waits for that stream, and readers do not see the key vanish.
func (p *player) holdBack(args []string) {
	trims := is(args[0], "trimslots")
	if !trims && !isDelete(args) {
		return
	}
	s, c := p.shard, p.shard.cluster
	peers, whole := s.receivers(args, p.selected, trims)
	peers = slices.DeleteFunc(peers, func(peer *shard) bool { return p.waited[peer] == p.received })
	if len(peers) == 0 && !trims || time.Now().Before(p.rushing) {
		return
	}
	s.stalled.Store(true)
	defer s.stalled.Store(false)
	limit := patience
	if p.setsSlots {
		limit = haste
	}
	ctx, cancel := context.WithTimeout(s.life, limit)
	defer cancel()
	if p.waited == nil {
		p.waited = map[*shard]int64{}
	}
	for _, peer := range peers {
		p.waited[peer] = p.received
	}
	isStalled := func(peer *shard) bool { return peer.stalled.Load() } // two must not wait for each other
	if whole && c.fresh(ctx) == nil {
		latest := c.chart.Load()
		_ = c.align(ctx, latest, slices.DeleteFunc(append(peers, c.gainers(latest)...), isStalled))
	} else {
		for _, peer := range slices.DeleteFunc(peers, isStalled) {
			_ = peer.link.catchUp(ctx) // whatever comes of it, the delete is applied
		}
	}
	if ctx.Err() != nil {
		p.rushing = time.Now().Add(time.Minute)
	}
}

// receivers returns the shards to which a deleted key may have gone, and whether its whole slot may have.
func (s *shard) receivers(args []string, db int, trims bool) (peers []*shard, whole bool) {
	c := s.cluster
	c.mu.RLock()
	defer c.mu.RUnlock()
	var m move
	var holders []*shard
	if !trims {
		number := slot.Of(args[1])
		if on := c.moves[number]; on != nil {
			m = *on
		}
		if c.owners[number] != s && !m.hosts(s) {
			return nil, false // nobody sees its copy
		}
		if k := m.keys[place{db, args[1]}]; k != nil {
			holders = k.hidden
		}
	}
	for _, peer := range c.chart.Load().linked {
		at, holds := peer.receivedAt.Load(), slices.Contains(holders, peer)
		if peer != s && (holds || m.hosts(peer) || at != nil && time.Since(*at) < lingers) {
			peers, whole = append(peers, peer), whole || peer.wholeSlots.Load() || holds && !m.hosts(peer)
		}
	}
	return peers, whole || trims
}
