package evict

import "math/bits"

// Shard is the part of a policy that lives under one shard's write lock.
type Shard struct {
	ghosts ghosts
	// The last key evicted joins the ghosts only at the next eviction, whose [Prefetch] has loaded its bucket.
	departed departure
	random   uint64
}

type departure struct {
	hash uint64
	last sighting
	ok   bool
}

// A shard evicts its own keys, and takes no other lock, if it has LocalChoice to choose from and needs at most LocalLimit.
const (
	LocalChoice = 32
	LocalLimit  = 4

	balanceEvery = 64
)

// Balances reports whether an eviction is one of the few that compare shards all the same, which lets room flow to those that use it best.
func (s *Shard) Balances() bool { return s.Random()%balanceEvery == 0 }

// recall forgets an evicted key, and returns its last sighting.
func (s *Shard) recall(hash uint64) (sighting, bool) {
	if d := &s.departed; d.hash == hash && d.ok {
		d.ok = false
		return d.last, true
	}
	return s.ghosts.take(hash)
}

// Seed sets the state of [Shard.Random].
func (s *Shard) Seed(seed uint64) { s.random = seed }

// Random returns 64 cheap random bits.
func (s *Shard) Random() uint64 {
	s.random += 0x9e3779b97f4a7c15
	hi, lo := bits.Mul64(s.random, s.random^0xd1342543de82ef95)
	return hi ^ lo
}

// MemoryUsage returns the heap bytes of the policy's history.
func (s *Shard) MemoryUsage() int { return s.ghosts.memoryUsage() }

// Trim forgets the history once it takes over 12 bytes for each of the shard's keys.
func (s *Shard) Trim(residents int) {
	if s.MemoryUsage() > residents*maxHistory {
		s.ghosts, s.departed = nil, departure{}
	}
}

// Survey adds the shard's ghosts to a census, judging by at most so many buckets.
func (s *Shard) Survey(c *Census, buckets int) {
	sample := s.ghosts[:min(buckets, len(s.ghosts))]
	weight := float32(len(s.ghosts)) / float32(len(sample))
	for i := range sample {
		for _, ghost := range &sample[i] {
			if ghost != 0 {
				c.Add(Usage(ghost), weight)
			}
		}
	}
}
