package main

import (
	"errors"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/marrow/marrow/store"
)

const (
	batchSize   = 1 << 14        // requests between two reports of progress
	volatileTTL = 24 * time.Hour // outlasts a replay
)

// A trial is one replay of a workload against an empty store.
type trial struct {
	policy   store.Policy
	capacity int
	value    string
}

// An outcome is what a trial measured.
type outcome struct {
	hits, misses int64
	elapsed      time.Duration
	stats        store.Stats // at the end
	heap         int64       // live bytes of the store at the end, history included
}

func (o outcome) hitPercent() float64 { return 100 * float64(o.hits) / float64(o.hits+o.misses) }

// run calls progress, off the clock, with the size of each batch that it has replayed.
func (t trial) run(w *workload, progress func(requests int)) (outcome, error) {
	runtime.GC() // so that no trial pays for garbage made before it
	db, err := store.Open(store.Options{MaxKeys: t.capacity, Policy: t.policy, Seed: 1})
	if err != nil {
		return outcome{}, err
	}
	var o outcome
	for batch := range slices.Chunk(w.requests, batchSize) {
		if err := t.replay(db, w, batch, &o); err != nil {
			return o, errors.Join(err, db.Close())
		}
		progress(len(batch))
	}
	// What dropping the store frees is its own, whatever else the replay caused to be allocated.
	o.stats, o.heap = db.Stats(), liveHeap()
	err = db.Close()
	o.heap -= liveHeap()
	runtime.KeepAlive(w)
	runtime.KeepAlive(t.value)
	return o, err
}

func (t trial) replay(db *store.DB, w *workload, batch []uint32, o *outcome) error {
	var ttl time.Duration
	if strings.HasPrefix(t.policy.String(), "volatile-") {
		ttl = volatileTTL // such a policy evicts no other keys
	}
	start := time.Now()
	for _, number := range batch {
		key := w.key(number)
		_, err := db.Get(key)
		if err == nil {
			o.hits++
			continue
		}
		if errors.Is(err, store.ErrNotFound) {
			o.misses++
			err = db.Set(key, t.value, ttl)
		}
		if err != nil && !errors.Is(err, store.ErrOOM) { // noeviction keeps the keys that came first
			return err
		}
	}
	o.elapsed += time.Since(start)
	return nil
}

func liveHeap() int64 {
	var stats runtime.MemStats
	for range 2 { // pools and cleanups let go a cycle late
		runtime.GC()
	}
	runtime.ReadMemStats(&stats)
	return int64(stats.HeapAlloc)
}
