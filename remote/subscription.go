package remote

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/marrow/marrow/internal/bell"
	"github.com/marrow/marrow/internal/chore"
)

var (
	errSilent      = errors.New("remote: the subscription has gone silent")
	errReconnected = errors.New("remote: the subscription has reconnected")
	errMoved       = errors.New("remote: the primaries have changed")
)

// listener hears from a [subscription]. Its functions must not block for long, and may call add and remove.
type listener struct {
	// message may run on several goroutines at once. A Cluster repeats each message once for every primary.
	message func(channel, payload string)
	// up says that whatever is published on a channel from now on is heard, or else down is called.
	// It follows each add, and comes again for every channel once a gap is over.
	up func(channel string)
	// down says that messages may have been missed, on any channel. It also follows each failure to connect.
	down func(err error)
}

// subscription listens to channels and never misses a message silently: within its patience of a
// PUBLISH, either the message has been heard or down has been called.
//
// It has a connection to every primary, since the Cluster bus loses messages without a sign. Three times in
// each span of patience it publishes to itself by the way that commands go, which finds a dead link, a backlog,
// and a server that is no longer the one written to. It needs EVAL, PUBLISH, SUBSCRIBE, UNSUBSCRIBE and PING.
type subscription struct {
	listener
	client   redis.UniversalClient
	prefix   string // of the private channels
	patience time.Duration

	mu      sync.Mutex
	wanted  map[string]bool // true once a session has taken it up
	changed bell.Bell

	stop    context.CancelFunc
	running sync.WaitGroup
}

// subscribe starts a subscription with no channels. Its private ones begin with prefix.
func subscribe(client redis.UniversalClient, prefix string, patience time.Duration, l listener) *subscription {
	ctx, stop := context.WithCancel(context.Background())
	s := &subscription{
		listener: l, client: client, prefix: prefix, patience: patience,
		wanted: map[string]bool{}, changed: bell.New(), stop: stop,
	}
	s.running.Go(func() { chore.Run(func() { s.run(ctx) }) })
	return s
}

// add asks for a channel, and does not wait. Adds are not counted: one remove undoes them all.
func (s *subscription) add(channel string) { s.change(func() { s.wanted[channel] = false }) }

func (s *subscription) remove(channel string) { s.change(func() { delete(s.wanted, channel) }) }

func (s *subscription) change(edit func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	edit()
	s.changed.Ring()
}

// close ends the subscription without a call of down. A message that was on its way may still be heard.
func (s *subscription) close() {
	if s.stop(); !chore.Inside() {
		s.running.Wait()
	}
}

func (s *subscription) run(ctx context.Context) {
	const firstPause = 10 * time.Millisecond
	for pause := firstPause; ctx.Err() == nil; pause = min(2*pause, time.Second) {
		began := time.Now()
		if s.attempt(ctx); time.Since(began) > s.patience {
			pause = firstPause
		}
		select {
		case <-time.After(pause):
		case <-ctx.Done():
		}
	}
}

// attempt runs one session to its end.
func (s *subscription) attempt(parent context.Context) {
	ctx, fail := context.WithCancelCause(parent)
	n := &session{subscription: s, fail: fail, joined: map[string]bool{}}
	n.watchdog = time.AfterFunc(s.patience, func() { fail(errSilent) })
	defer n.watchdog.Stop()
	if fail(n.serve(ctx)); parent.Err() == nil {
		s.down(context.Cause(ctx))
	}
	// go-redis holds a PubSub's lock while it connects, so even Close can hang.
	const closeTimeout = 100 * time.Millisecond
	closing, cancel := context.WithTimeout(context.WithoutCancel(ctx), closeTimeout)
	defer cancel()
	_ = boundedDo(closing, n.hangUp)
}
