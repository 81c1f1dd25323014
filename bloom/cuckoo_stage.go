package bloom

import (
	"bytes"

	"github.com/marrow/marrow/internal/mem"
)

// cuckooStage is one table of a [ScalableCuckoo].
type cuckooStage struct {
	marks   []byte // 0 is a free slot
	buckets int    // a power of two
	slots   int    // in a bucket
}

func (s *cuckooStage) allocate() { s.marks = make([]byte, s.buckets*s.slots) }

func (s *cuckooStage) footprint() int {
	return footprint[cuckooStage](nil) + mem.Size(s.buckets*s.slots)
}

// locate takes the bucket from a hash's low bits, so that a larger stage only splits it.
func (s *cuckooStage) locate(hash uint64) (bucket int, mark uint64) {
	return int(hash & uint64(s.buckets-1)), 1 + uint64(reduce(hash, 255))
}

// partner flips the lowest bit at least, so the two differ unless there is only one bucket.
func (s *cuckooStage) partner(bucket int, mark uint64) int {
	return bucket ^ int((remix(mark)|1)&uint64(s.buckets-1))
}

func (s *cuckooStage) bucket(i int) []byte { return s.marks[i*s.slots:][:s.slots] }

// replace changes one slot of a bucket from one mark to another, and returns it, or -1 if none has the first.
func (s *cuckooStage) replace(bucket int, from, to uint64) (slot int) {
	marks := s.bucket(bucket)
	i := bytes.IndexByte(marks, byte(from))
	if i < 0 {
		return -1
	}
	marks[i] = byte(to)
	return bucket*s.slots + i
}

func (s *cuckooStage) place(bucket int, mark uint64) int { return s.replace(bucket, 0, mark) }

func (s *cuckooStage) swap(slot int, mark uint64) uint64 {
	old := s.marks[slot]
	s.marks[slot] = byte(mark)
	return uint64(old)
}

// add moves no other fingerprint. It returns the slot, or -1.
func (s *cuckooStage) add(hash uint64) int {
	bucket, mark := s.locate(hash)
	if slot := s.place(bucket, mark); slot >= 0 {
		return slot
	}
	return s.place(s.partner(bucket, mark), mark)
}

func (s *cuckooStage) remove(hash uint64) bool {
	bucket, mark := s.locate(hash)
	return s.replace(bucket, mark, 0) >= 0 || s.replace(s.partner(bucket, mark), mark, 0) >= 0
}

func (s *cuckooStage) count(hash uint64) int {
	bucket, mark := s.locate(hash)
	sought := []byte{byte(mark)}
	n := bytes.Count(s.bucket(bucket), sought)
	if other := s.partner(bucket, mark); other != bucket {
		n += bytes.Count(s.bucket(other), sought)
	}
	return n
}
