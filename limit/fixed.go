package limit

import "time"

// fixedWindow keeps the end of a key's window in idle, and what it has spent there in count.
type fixedWindow struct {
	limit int
	per   int64
}

func (w *fixedWindow) take(e *entry[struct{}], now int64, cost int) (Decision, bool) {
	if e.idle <= now {
		if e.count = 0; cost > 0 {
			e.idle = now + w.per
		}
	}
	left := w.limit - int(e.count)
	if cost > left {
		return Decision{Remaining: left, RetryAfter: time.Duration(e.idle - now)}, true
	}
	e.count += int64(cost)
	return Decision{Allowed: true, Remaining: left - cost}, true
}
