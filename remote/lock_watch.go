package remote

import (
	"sync"
	"sync/atomic"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/marrow/marrow/lock"
)

// wakePatience is how long a lost wake-up can go unnoticed.
const wakePatience = 3 * time.Second

// lockWatches shares one subscription, which the first waiter starts, among all names.
type lockWatches struct {
	client redis.UniversalClient
	prefix string
	closed atomic.Bool

	mu           sync.Mutex
	subscription *subscription
	channels     map[string]map[*func()]struct{}
}

func (w *lockWatches) add(channel string, wake func()) (stop func(), err error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.closed.Load() {
		return nil, lock.ErrClosed
	}
	if w.subscription == nil {
		w.channels = map[string]map[*func()]struct{}{}
		w.subscription = subscribe(w.client, w.prefix, wakePatience, listener{
			message: func(channel, _ string) { w.wake(channel) },
			up:      w.wake,
			down:    func(error) { w.wakeAll() },
		})
	}
	if w.channels[channel] == nil {
		w.channels[channel] = map[*func()]struct{}{}
		w.subscription.add(channel)
	}
	w.channels[channel][&wake] = struct{}{}
	return sync.OnceFunc(func() { w.remove(channel, &wake) }), nil
}

func (w *lockWatches) remove(channel string, wake *func()) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if delete(w.channels[channel], wake); len(w.channels[channel]) == 0 {
		delete(w.channels, channel)
		w.subscription.remove(channel)
	}
}

func (w *lockWatches) wake(channel string) {
	w.mu.Lock()
	defer w.mu.Unlock()
	for wake := range w.channels[channel] {
		(*wake)()
	}
}

// wakeAll follows each failure to subscribe too, so waiters go on while only commands get through.
func (w *lockWatches) wakeAll() {
	w.mu.Lock()
	defer w.mu.Unlock()
	for _, wakes := range w.channels {
		for wake := range wakes {
			(*wake)()
		}
	}
}

func (w *lockWatches) close() {
	w.mu.Lock()
	w.closed.Store(true)
	s := w.subscription
	w.mu.Unlock()
	if s != nil {
		s.close()
	}
	w.wakeAll()
}
