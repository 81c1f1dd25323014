package explain

import (
	"errors"
	"sync/atomic"
	"time"

	"github.com/marrow/marrow/internal/bridge"
	"github.com/marrow/marrow/store"
)

// epoch is when every lesson's clock starts.
var epoch = time.Date(2030, time.January, 1, 0, 0, 0, 0, time.UTC)

// A lab is a store of one shard in which nothing happens by itself: its clock stands still, and only
// its probe sweeps. It remembers its first error, so that a lesson reads as a list of commands.
type lab struct {
	*store.DB
	probe   bridge.Probe
	elapsed atomic.Int64 // a time.Duration
	err     error
}

// inLab runs an experiment on a new store.
func inLab(opts store.Options, experiment func(*lab)) (err error) {
	b, limit := new(lab), opts.MaxKeys
	opts.Seed, opts.LazyExpiry, opts.Now = seed, true, b.now
	opts.MaxKeys = 1 // the limit at opening sets the number of shards
	if b.DB, err = store.Open(opts); err != nil {
		return err
	}
	b.probe = bridge.ProbeOf(b.DB)
	b.check(b.Reconfigure(func(o *store.Options) { o.MaxKeys = limit }))
	experiment(b)
	return errors.Join(b.err, b.Close())
}

func (b *lab) now() time.Time { return epoch.Add(time.Duration(b.elapsed.Load())) }

func (b *lab) wait(d time.Duration) { b.elapsed.Add(int64(d)) }

func (b *lab) check(err error) {
	if b.err == nil {
		b.err = err
	}
}

func (b *lab) set(value string, ttl time.Duration, keys ...string) {
	for _, key := range keys {
		b.check(b.Set(key, value, ttl))
	}
}

// missing is what [lab.get] shows for a key that is not there.
const missing = "(none)"

func (b *lab) get(key string) string {
	value, err := b.Get(key)
	if errors.Is(err, store.ErrNotFound) {
		return missing
	}
	b.check(err)
	return value
}
