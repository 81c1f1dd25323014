// Package explain holds the lessons of "marrow explain". Each runs the library's own code, and takes its
// pictures and figures from what happens. Seeds and clocks are fixed, so that only the timings vary.
package explain

import (
	"fmt"
	"strings"
)

// Topic is a lesson that has yet to be run.
type Topic struct {
	Name, Summary string
	teach         func(*Lesson) error
}

// Topics are in the order of reading.
var Topics = []Topic{
	{"cascade", "Why listpack replaced ziplist", teachCascade},
	{"sds", "How a string grows without copying itself each time", teachSDS},
	{"intset", "What one large integer does to a set of small ones", teachIntset},
	{"rehash", "How a hash table resizes without a pause", teachRehash},
	{"skiplist", "How a sorted set finds a member and its rank", teachSkiplist},
	{"quicklist", "Why a long list is a chain of listpacks", teachQuicklist},
	{"encodings", "When a value changes its encoding, and at what price", teachEncodings},
	{"bloom", "How a few bits a key remember what was seen", teachBloom},
	{"hll", "How HyperLogLog counts without keeping the items", teachHLL},
	{"expiry", "How expired keys are found without a timer for each", teachExpiry},
	{"eviction", "Which key goes when the store is full", teachEviction},
	{"snapshot", "How one instant is saved while writes go on", teachSnapshot},
	{"aof", "What the append-only log holds, and what a crash leaves", teachAOF},
	{"slots", "How Redis Cluster shares out keys", teachSlots},
}

// Find returns the topic with a name, in any letter case.
func Find(name string) (Topic, error) {
	names := make([]string, len(Topics))
	for i, t := range Topics {
		if strings.EqualFold(name, t.Name) {
			return t, nil
		}
		names[i] = t.Name
	}
	return Topic{}, fmt.Errorf("topic %q is not one of %s", name, strings.Join(names, ", "))
}

// Run does the lesson's experiments. It uses no file, and leaves no goroutine.
func (t Topic) Run() (*Lesson, error) {
	l := &Lesson{Topic: t}
	if err := t.teach(l); err != nil {
		return nil, fmt.Errorf("explain %s: %w", t.Name, err)
	}
	return l, nil
}
