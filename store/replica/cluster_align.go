package replica

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/marrow/marrow/internal/slot"
	"github.com/marrow/marrow/store"
)

const (
	// lingers is how long a sign of an import counts. It spans a few rounds, and the gaps between a resharding's slots.
	lingers = 3 * beat
	// patience bounds a wait for another shard that no caller asked for.
	patience = 5 * time.Second
	// haste replaces it in a stream that carries SETSLOT, which Valkey fails unless each replica has reached it in two seconds.
	haste = 500 * time.Millisecond
)

// steer gives slots to the shards that each chart names.
func (c *cluster) steer() {
	for r := c.replica; ; {
		select {
		case <-r.Done():
			return
		case <-c.charted:
		}
		ctx, cancel := context.WithTimeout(r.life, patience)
		latest := c.chart.Load()
		_ = c.align(ctx, latest, c.gainers(latest)) // the next chart brings another try
		cancel()
	}
}

// catchUp asks for the nodes first, since a write may have gone to a shard that is new, or new to its slot.
func (c *cluster) catchUp(ctx context.Context) error {
	for {
		if err := c.fresh(ctx); err != nil {
			return err
		}
		latest := c.chart.Load()
		if err := c.align(ctx, latest, latest.serving); !errors.Is(err, errDropped) {
			return err
		}
	}
}

// gainers returns the shards to which a chart gives slots that readers do not yet see from them.
func (c *cluster) gainers(of *chart) (gainers []*shard) {
	c.mu.RLock()
	defer c.mu.RUnlock()
	for number, s := range of.owners {
		if s != c.owners[number] && s != nil && !slices.Contains(gainers, s) {
			gainers = append(gainers, s)
		}
	}
	return gainers
}

// align waits for shards to catch up, and so to have all the keys of their slots on a chart, and then shows those.
func (c *cluster) align(ctx context.Context, to *chart, shards []*shard) error {
	errs := make([]error, len(shards))
	var all sync.WaitGroup
	for i, s := range shards {
		all.Go(func() { errs[i] = s.link.catchUp(ctx) })
	}
	all.Wait()
	var ready []*shard
	for i, s := range shards {
		if errs[i] == nil {
			ready = append(ready, s)
		}
	}
	err := c.handOver(to, ready)
	if err == nil {
		err = c.reviewGuests()
	}
	if errors.Is(err, ErrStopped) && c.replica.Err() == nil {
		c.replica.stop(err)
	}
	return cmp.Or(err, cmp.Or(errs...))
}

// due reports whether a chart's owner of a slot should replace the present one, which a newer chart may have named.
func (c *cluster) due(to *chart, number int) bool {
	s, present := to.owners[number], c.owners[number]
	return s != present && s != nil && s.life.Err() == nil && c.since[number] < to.number && c.chart.Load().owners[number] != present
}

// handOver finds the old owners' keys while the links go on, and then holds readers up for one slot at a time.
func (c *cluster) handOver(to *chart, ready []*shard) error {
	if len(c.gainers(to)) == 0 {
		return nil
	}
	c.handing.Lock()
	defer c.handing.Unlock()
	found := c.markLeaving(to, ready)
	for db := 0; db < store.Databases && len(found) > 0; db++ {
		view, err := c.replica.writer.Select(db)
		if err == nil {
			err = walk(view, func(at place) {
				number := slot.Of(at.key)
				if places, leaving := found[number]; leaving {
					found[number] = append(places, at)
				}
			})
		}
		if err != nil {
			return err
		}
	}
	for number, places := range found {
		if err := c.edit(func(e *editor) { e.give(to, number, places) }); err != nil {
			return err
		}
	}
	return nil
}

func (c *cluster) markLeaving(to *chart, ready []*shard) map[int][]place {
	c.mu.Lock()
	defer c.mu.Unlock()
	leaving := map[int][]place{}
	for number, s := range to.owners {
		if c.due(to, number) && slices.Contains(ready, s) {
			leaving[number], c.moveOf(number).leaving = nil, true
		}
	}
	return leaving
}

// give changes a slot's owner. The old one's keys go to its shadow, where the rest of its stream will find them.
func (e *editor) give(to *chart, number int, places []place) {
	m := e.moves[number]
	if m.leaving = false; e.due(to, number) {
		for _, at := range places {
			e.track(number, at)
		}
		e.owners[number], e.since[number] = to.owners[number], to.number
		delete(m.guests, to.owners[number])
		for _, s := range to.importers[number] {
			m.guests[s] = time.Now()
		}
	}
	e.settleSlot(number)
}

// host notes a sign that a shard imports a slot key by key.
func (e *editor) host(number int, guest *shard) {
	m := e.moveOf(number)
	known := m.hosts(guest)
	if m.guests[guest] = time.Now(); !known {
		e.settleSlot(number)
	}
}

// reviewGuests admits the latest chart's importers, and hides the keys that an import which was given up has left behind.
func (c *cluster) reviewGuests() error {
	c.mu.RLock()
	idle := len(c.moves) == 0 && len(c.chart.Load().importers) == 0
	c.mu.RUnlock()
	if idle {
		return nil
	}
	return c.edit(func(e *editor) {
		latest := c.chart.Load()
		for number, importers := range latest.importers {
			for _, s := range importers {
				e.host(number, s)
			}
		}
		for number, m := range c.moves {
			had := len(m.guests)
			maps.DeleteFunc(m.guests, func(_ *shard, at time.Time) bool {
				return latest.owners[number] == c.owners[number] && latest.at.Sub(at) > lingers
			})
			if len(m.guests) < had {
				e.settleSlot(number)
			}
		}
	})
}
