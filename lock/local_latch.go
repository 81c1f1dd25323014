package lock

import "context"

type latchState struct {
	life    ticket
	arrived map[string]bool // tokens, until the latch opens
}

// CountDown implements [Backend].
func (b *Local) CountDown(ctx context.Context, a Arrival) (Tally, error) {
	now, err := b.begin(ctx)
	if err != nil {
		return Tally{}, err
	}
	defer b.mu.Unlock()
	r, err := b.open(a.Name, Shape{KindLatch, a.Count})
	if err != nil {
		return Tally{}, err
	}
	if r.latch == nil {
		r.latch = &latchState{life: ticket{of: r}, arrived: map[string]bool{}}
	}
	b.prolong(&r.latch.life, now.add(a.TTL))
	if a.Token != "" && r.free() > 0 && !r.latch.arrived[a.Token] {
		r.latch.arrived[a.Token] = true
		if r.used++; r.free() == 0 {
			r.latch.arrived = nil
			b.notify(r.name)
		}
	}
	return Tally{Remaining: r.free()}, nil
}
