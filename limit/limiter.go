package limit

import (
	"cmp"
	"context"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"github.com/marrow/marrow/dict"
)

const defaultTimeout = time.Second

// Options configures a [Limiter]. Limit and Per must be set.
type Options struct {
	// Algorithm is [TokenBucket] by default.
	Algorithm Algorithm

	// Limit is the cost that each key may spend every Per.
	Limit int
	Per   time.Duration

	// Burst is the size of a token bucket. The default is Limit.
	Burst int

	// Backend keeps the counts. Nil means Local{}.
	Backend Backend

	// Name keeps this limiter's counts apart from others of the same rule in a shared back end.
	Name string

	// Timeout limits each call to the back end. The default is a second.
	Timeout time.Duration
}

// Limiter applies one rule to any number of keys.
type Limiter struct {
	meter    Meter
	direct   bool // the meter cannot hang
	capacity int
	timeout  time.Duration

	life    context.Context // ends at Close
	end     context.CancelFunc
	closing sync.Once

	waiting atomic.Int64 // callers in any line
	mu      sync.Mutex
	lines   dict.Dict[string, *line]
}

// New returns a Limiter, which runs no goroutine while it is idle.
func New(o Options) (*Limiter, error) {
	rule := Rule{Name: o.Name, Algorithm: o.Algorithm, Limit: o.Limit, Per: o.Per, Burst: cmp.Or(o.Burst, o.Limit)}
	if err := rule.check(); err != nil {
		return nil, err
	}
	if o.Timeout < 0 {
		return nil, fmt.Errorf("limit: Timeout is %v, and must not be negative", o.Timeout)
	}
	if o.Backend == nil {
		o.Backend = Local{}
	}
	meter, err := o.Backend.Open(rule)
	if err != nil {
		return nil, err
	}
	l := &Limiter{meter: meter, capacity: rule.Capacity(), timeout: cmp.Or(o.Timeout, defaultTimeout)}
	_, l.direct = meter.(interface{ neverHangs() })
	l.life, l.end = context.WithCancel(context.Background())
	return l, nil
}

// Close fails waiters and later calls with [ErrClosed], and frees the counts that are in this
// process. A second call does nothing.
func (l *Limiter) Close() (err error) {
	l.closing.Do(func() {
		l.end()
		err = l.meter.Close()
	})
	return err
}

// Allow is [Limiter.AllowN] with a cost of 1.
func (l *Limiter) Allow(ctx context.Context, key string) (Decision, error) {
	return l.AllowN(ctx, key, 1)
}

// AllowN spends the whole cost if the key has that much left, and otherwise nothing. A refusal
// is not an error, but a cost that could never pass is [ErrCost]. A cost of 0 only reads what remains.
func (l *Limiter) AllowN(ctx context.Context, key string, cost int) (Decision, error) {
	if l.direct && uint(cost) <= uint(l.capacity) {
		return l.meter.Take(ctx, key, cost)
	}
	if err := cmp.Or(l.checkCost(cost), l.interrupted(ctx)); err != nil {
		return Decision{}, err
	}
	bounded, cancel := context.WithTimeout(ctx, l.timeout)
	defer cancel()
	defer context.AfterFunc(l.life, cancel)()
	d, err := l.meter.Take(bounded, key, cost)
	if err != nil {
		return Decision{}, cmp.Or(l.interrupted(ctx), fmt.Errorf("limit: back end: %w", err))
	}
	return d, nil
}

func (l *Limiter) checkCost(cost int) error {
	if cost < 0 || cost > l.capacity {
		return fmt.Errorf("%w: %d is not from 0 to %d", ErrCost, cost, l.capacity)
	}
	return nil
}

// interrupted returns the reason, if any, why a caller must stop.
func (l *Limiter) interrupted(ctx context.Context) error {
	if l.life.Err() != nil {
		return ErrClosed
	}
	return ctx.Err()
}
