package replica

import (
	"context"
	"errors"
	"slices"
	"sync"

	"github.com/redis/go-redis/v9"

	"github.com/marrow/marrow/internal/bridge"
	"github.com/marrow/marrow/store"
)

// Replica is a read-only store that follows a primary. It is safe for concurrent use.
type Replica struct {
	// DB is the database that the primary's options name. [store.DB.Select] gives the others.
	*store.DB

	primary redis.UniversalOptions
	opts    Options
	timing  timing

	follower   bridge.Follower
	writer     *store.DB // the only view that may write
	closeStore func()

	life    context.Context // its cause is what Err returns
	end     context.CancelCauseFunc
	workers sync.WaitGroup // every goroutine, each of which ends with life

	survey  *survey  // nil for one address
	cluster *cluster // nil for one primary

	mu    sync.Mutex
	links []*link
}

// Open copies the primary's data, and then follows it until Close. The context bounds only the first copy.
//
// It waits for a primary that is loading or busy, tries MaxRetries more times if the network fails, and fails at
// once if it is refused. Of the primary's options it uses the addresses, Dialer, TLSConfig, credentials, ClientName,
// DB, timeouts and back-off. The user needs PSYNC and REPLCONF, and INFO for [Replica.CatchUp] and the lag.
func Open(ctx context.Context, primary *redis.UniversalOptions, opts Options) (*Replica, error) {
	if err := opts.validate(primary); err != nil {
		return nil, err
	}
	r, err := newReplica(primary, opts)
	if err != nil {
		return nil, err
	}
	if err := r.connect(ctx); err != nil {
		return nil, errors.Join(err, r.Close())
	}
	return r, nil
}

func newReplica(primary *redis.UniversalOptions, opts Options) (*Replica, error) {
	db, err := store.Open(opts.Store)
	if err != nil {
		return nil, err
	}
	r := &Replica{primary: *primary, opts: opts, timing: timingOf(primary, &opts), follower: bridge.Follow(db, ErrReadOnly)}
	r.primary.Addrs = slices.Clone(primary.Addrs)
	r.life, r.end = context.WithCancelCause(context.Background())
	r.closeStore = sync.OnceFunc(bridge.EngineOf(db).InterceptClose(r.Close))
	r.DB, _ = db.Select(primary.DB) // it is open, and has them
	r.writer, _ = db.Select(0)
	r.follower.Own(r.DB)
	bridge.SetCaller(r.writer, bridge.Caller{Primary: true})
	return r, nil
}

// Close ends the links, waits for their goroutines, and closes the store. So does closing the embedded DB.
func (r *Replica) Close() error {
	r.end(store.ErrClosed)
	r.workers.Wait()
	if r.cluster != nil {
		r.cluster.close()
	}
	r.closeStore()
	return nil
}

// Done is closed once the replica has stopped for good, or been closed. A link that drops is not that.
func (r *Replica) Done() <-chan struct{} { return r.life.Done() }

// Err is nil until [Replica.Done], and then an error that matches [ErrStopped] or [store.ErrClosed].
func (r *Replica) Err() error { return context.Cause(r.life) }

// stop ends all the links for good, with an error from [stopped].
func (r *Replica) stop(err error) {
	halted := r.writer.AtomicAll(func(tx *store.Tx) error { // it fails if a transaction has halted the store already
		if r.opts.ServeStale {
			return nil
		}
		r.follower.Halt(tx, err)
		return err
	})
	if halted != nil {
		err = halted
		r.closeStore()
	}
	r.end(err)
}

func (r *Replica) currentLinks() []*link {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Clone(r.links)
}
