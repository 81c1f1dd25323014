package evict

import (
	"math/rand/v2"

	"github.com/marrow/marrow/dict"
)

const (
	// Samples is the usual least number of keys compared for one eviction.
	Samples = 5
	// SurveyBuckets bounds the work of a census, over all shards.
	SurveyBuckets = 512

	// maxCoast is how many evictions in a row may do without a fresh sample.
	maxCoast = 7
)

// Sampler says where to look for a table's next victim. It holds slots, not
// pointers: one that has gone stale is merely a random sample.
type Sampler struct {
	RunnerUp dict.Slot // the best loser of the last eviction
	Newest   dict.Slot

	hand    int       // the next bucket to sample; it goes round like a clock's
	bar     Candidate // the winner of the last fresh sample
	coasted int       // evictions since the hand last moved
}

// Advance returns the bucket under the hand with the slot of its first entry, and moves on.
func Advance[E any](s *Sampler, table *dict.Table[E]) ([]E, dict.Slot) {
	if s.hand >= table.Buckets() {
		s.hand = 0
	}
	s.hand++
	return table.Bucket(s.hand - 1), dict.SlotOf(s.hand-1, 0)
}

// Prefetch starts loading what an eviction for this key will need. Called before the key is looked up, it makes four cache misses overlap.
func Prefetch[E any](s *Sampler, table *dict.Table[E], history *Shard, hash uint64) {
	history.ghosts.prefetch(hash)
	history.ghosts.prefetch(history.departed.hash)
	table.PrefetchBucket(s.hand)
}

// Sample finds Adaptive's victims in a table that is not empty. It has enter rank a run of entries
// at a time, and includes the newest, since Adaptive can tell whether a newcomer has any promise.
func Sample[E any](s *Sampler, table *dict.Table[E], samples int, enter func(Podium, []E, dict.Slot) Podium) Podium {
	podium := NewPodium()
	if entries, k := table.Bucket(s.RunnerUp.Bucket()), s.RunnerUp.Index(); k < len(entries) {
		podium = enter(podium, entries[k:k+1], s.RunnerUp)
	}
	if entries, k := table.Bucket(s.Newest.Bucket()), s.Newest.Index(); k < len(entries) {
		podium = enter(podium, entries[k:k+1], s.Newest)
	}
	// A key that ranks no higher than the last sample's winner will do, for a few turns.
	if s.coasted++; s.coasted <= maxCoast && podium.First>>32 <= s.bar>>32 {
		return podium
	}
	s.coasted = 0
	for left := min(samples, table.Len()); left > 0; {
		entries, first := Advance(s, table)
		podium = enter(podium, entries, first)
		left -= len(entries)
	}
	s.bar = podium.First
	return podium
}

// Survey adds a table's entries to a census, judging by at most so many buckets.
func Survey[E any](c *Census, table *dict.Table[E], quota int, usage func(*E) Usage) {
	buckets := table.Buckets()
	n, start := min(quota, buckets), rand.IntN(buckets+1)
	weight := float32(buckets) / float32(n)
	for i := range n {
		entries := table.Bucket((start + i) % buckets)
		for k := range entries {
			c.Add(usage(&entries[k]), weight)
		}
	}
}
