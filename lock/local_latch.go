package lock

import (
	"context"
	"strings"
)

// CountDown implements [Backend].
func (b *Local) CountDown(ctx context.Context, a Arrival) (Tally, error) {
	now, err := b.begin(ctx)
	if err != nil {
		return Tally{}, err
	}
	defer b.mu.Unlock()
	r, err := b.open(strings.Clone(a.Name), Shape{KindLatch, a.Count})
	if err != nil {
		return Tally{}, err
	}
	if r.own.of == nil {
		r.own.of, r.arrived = r, map[string]bool{}
	}
	b.prolong(&r.own, now.add(a.TTL))
	if a.Token != "" && r.free() > 0 && !r.arrived[a.Token] {
		r.arrived[a.Token] = true
		if r.used++; r.free() == 0 {
			r.arrived = nil
			b.notify(r.name)
		}
	}
	return Tally{Remaining: r.free()}, nil
}
