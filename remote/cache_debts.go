package remote

import (
	"context"
	"fmt"
	"sync"
	"time"
)

const (
	maxDebts    = 100_000 // past this, the whole cache is cleared instead
	journalSize = 4096
	mendPause   = 100 * time.Millisecond
)

// debt is a delete that Redis is owed.
type debt struct {
	key    string
	serial uint64 // when it arose
	doneIn string // if set, it is owed only to a primary of another epoch
}

// debts are the invalidations that Redis may lack.
type debts struct {
	mu      sync.RWMutex
	owed    map[string]debt
	all     uint64 // the serial number of a Clear that is owed
	doubted uint64 // the highest of a write that failed
	journal []debt // a ring of the last writes that succeeded
	next    int
}

func (d *debts) add(key string, serial uint64) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.put(debt{key: key, serial: serial})
}

func (d *debts) put(owed debt) {
	if len(d.owed) >= maxDebts {
		d.owed, d.all = nil, owed.serial
	}
	if d.owed == nil {
		d.owed = map[string]debt{}
	}
	d.owed[owed.key] = owed
}

func (d *debts) addAll(serial uint64) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.all = serial
}

// has reports whether a key's entry is known to be stale.
func (d *debts) has(key string) bool {
	d.mu.RLock()
	defer d.mu.RUnlock()
	owed, ok := d.owed[key]
	return d.all != 0 || ok && owed.doneIn == ""
}

func (d *debts) len() int {
	d.mu.RLock()
	defer d.mu.RUnlock()
	return len(d.owed) + int(min(d.all, 1))
}

func (d *debts) doubt(serial uint64) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.doubted = max(d.doubted, serial)
}

func (d *debts) doubts(serial uint64) bool {
	d.mu.RLock()
	defer d.mu.RUnlock()
	return serial <= d.doubted
}

// written notes a write that a primary took, which settles an earlier debt.
func (d *debts) written(key string, serial uint64, epoch string) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.owed[key].serial < serial {
		delete(d.owed, key)
	}
	if len(d.journal) < journalSize {
		d.journal = append(d.journal, debt{})
	}
	d.journal[d.next], d.next = debt{key: key, doneIn: epoch}, (d.next+1)%journalSize
}

// recheck owes the last writes again, in case the primary that took them had already been replaced. The new one may
// have been filled meanwhile, from a source that had not yet changed, and such an entry bears the right epoch.
func (d *debts) recheck(serial uint64) {
	d.mu.Lock()
	defer d.mu.Unlock()
	for i, n := 1, len(d.journal); i <= n; i++ { // a key's latest write counts
		write := d.journal[(d.next-i+n)%n]
		if _, ok := d.owed[write.key]; !ok {
			write.serial = serial
			d.put(write)
		}
	}
}

// some returns a batch of debts.
func (d *debts) some() (all uint64, batch []debt) {
	d.mu.RLock()
	defer d.mu.RUnlock()
	for _, owed := range d.owed {
		if batch = append(batch, owed); len(batch) == farBatch {
			break
		}
	}
	return d.all, batch
}

// paid settles a debt, unless it has arisen again.
func (d *debts) paid(owed debt) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.owed[owed.key] == owed {
		delete(d.owed, owed.key)
	}
}

func (d *debts) paidAll(serial uint64) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.all == serial {
		d.all = 0
	}
}

// mend pays the debts and looks for Redis's return, so that no caller waits to find out.
func (c *Cache[V]) mend() {
	for c.chores.Wait(c.open) == nil {
		for pause := mendPause; ; pause = min(2*pause, time.Second) {
			err := c.repay(c.open)
			if key := c.failing.Load(); key != nil && c.far.answers(c.open, *key) {
				c.failing.CompareAndSwap(key, nil)
			}
			if err == nil && c.failing.Load() == nil || c.open.Err() != nil {
				break
			}
			if err != nil {
				c.complain("", fmt.Errorf("remote: %d invalidations are pending: %w", c.debts.len(), err))
			}
			select {
			case <-time.After(pause):
			case <-c.open.Done():
			}
		}
	}
}

// repay returns nil once nothing is owed.
func (c *Cache[V]) repay(ctx context.Context) error {
	for {
		all, batch := c.debts.some()
		if all != 0 {
			if err := c.far.clear(ctx); err != nil {
				return err
			}
			c.debts.paidAll(all)
		} else if len(batch) == 0 {
			return nil
		}
		calls := make([]farCall, len(batch))
		for i, owed := range batch {
			calls[i] = c.far.writing(notice{from: anonymous, key: owed.key}, "", 0, owed.doneIn)
		}
		replies, err := c.far.run(ctx, cacheWrite, calls...)
		for i, reply := range replies {
			if epoch, _ := reply.Text(); epoch != "" {
				c.debts.paid(batch[i])
			}
		}
		if err != nil {
			return err
		}
	}
}
