package explain

import (
	"cmp"
	"errors"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/marrow/marrow/inspect"
	"github.com/marrow/marrow/store"
)

func teachEviction(l *Lesson) error {
	l.Redis = "Redis picks its samples at random, and times accesses to the second. marrow's hand goes round the table, and it counts accesses, " +
		"so it can order those within a second. The adaptive policy is marrow's own."
	keys := strings.Fields("fig kiwi lime pear plum date sloe yuzu")
	return errors.Join(
		inLab(store.Options{MaxKeys: len(keys), Policy: store.AllKeysLRU}, func(b *lab) { evictionByRank(l, b, keys) }),
		evictionBySample(l.step("A few samples come close to the true order")),
		evictionByTraffic(l.step("Each simple policy has traffic that defeats it")))
}

// ranked returns the keys from the first to go to the last.
func ranked(b *lab) []string {
	ranks := b.probe.Ranks()
	return slices.SortedFunc(maps.Keys(ranks), func(x, y string) int { return cmp.Or(cmp.Compare(ranks[x], ranks[y]), cmp.Compare(x, y)) })
}

func drawRanks(b *lab) inspect.Picture {
	ranks := b.probe.Ranks()
	newest := slices.Max(slices.Collect(maps.Values(ranks)))
	row := each(ranked(b), func(key string) inspect.Cell {
		return inspect.Cell{Text: key, Note: english.Sprintf("age %d", newest-ranks[key]), Tone: inspect.Data}
	})
	return picture("", inspect.Strip{Caption: "Keys by rank, the first to go on the left; age is counted in accesses", Groups: []inspect.Group{{Cells: row}}})
}

// watchRanks highlights only some keys, since an access ages all the others.
func watchRanks(s *Step, b *lab, act func() (keys []string)) {
	before := drawRanks(b)
	keys := act()
	s.showPair(before, drawRanks(b))
	for _, panel := range s.Panels {
		row := panel.Picture.Figures[0].(inspect.Strip).Groups[0].Cells
		for i := range row {
			row[i].Changed = slices.Contains(keys, row[i].Text)
		}
	}
}

func evictionByRank(l *Lesson, b *lab, keys []string) {
	b.set("v", 0, keys...)
	s := l.step("A read renews a key's rank")
	watchRanks(s, b, func() []string {
		b.get(keys[0])
		return keys[:1]
	})
	s.Notice = english.Sprintf("This store is full at %d keys, under %v. Reading %s stamps its entry with a count of accesses; "+
		"there is no list to reorder, and the order drawn here is never stored.", len(keys), b.Options().Policy, keys[0])

	const newcomer = "new"
	s = l.step("A write past the limit evicts the lowest of a sample")
	var victim string
	var place int
	watchRanks(s, b, func() []string {
		victim, place = displace(b, newcomer)
		return []string{victim, newcomer}
	})
	s.Notice = english.Sprintf("To make room, the store ranks a bucket or two of its table, at least %d keys, and evicts the lowest: %s. "+
		"The runner-up is entered in the next contest too.", b.Options().Samples, victim)
	s.measure(cost("Keys", whole, b.Stats().Keys), cost("Keys older than the victim", whole, place))
}

// displace adds a key to a full store, and returns the one that went with its place in the order.
func displace(b *lab, key string) (victim string, place int) {
	order := ranked(b)
	b.set("v", 0, key)
	left := b.probe.Ranks()
	place = slices.IndexFunc(order, func(key string) bool {
		_, stays := left[key]
		return !stays
	})
	return order[place], place
}

func evictionBySample(s *Step) (err error) {
	const capacity, evictions = 200, 100
	keys := numbered("k", capacity+evictions)
	shares := inspect.Bars{Caption: "Victims that exact LRU would have chosen too"}
	for _, o := range []store.Options{{Policy: store.AllKeysRandom, Samples: 5}, {Policy: store.AllKeysLRU, Samples: 5}, {Policy: store.AllKeysLRU, Samples: 20}} {
		o.MaxKeys = capacity
		err = errors.Join(err, inLab(o, func(b *lab) {
			b.set("v", 0, keys...)
			// No key is read, so a perfect LRU would have evicted exactly the first ones.
			right := countIf(keys[:evictions], func(key string) bool { return b.get(key) == missing })
			name := "Random"
			if o.Policy == store.AllKeysLRU {
				name = english.Sprintf("LRU, %d samples", o.Samples)
			}
			shares.Bars = append(shares.Bars, bar(name, ratio(right, evictions), percent))
		}))
	}
	s.show(picture("", shares))
	s.Notice = english.Sprintf("%d keys are written in turn to a store with room for %d, so exact LRU would evict the first %d. "+
		"Sampling gets most of them, with no links between the keys.", len(keys), capacity, evictions)
	return err
}

func evictionByTraffic(s *Step) (err error) {
	const capacity, requests = 200, 12_000
	workloads := traffic(capacity, requests)
	for _, policy := range []store.Policy{store.AllKeysRandom, store.AllKeysLRU, store.AllKeysLFU, store.Adaptive} {
		// A factor of 0 counts every access, where Redis's default rolls dice.
		opts := store.Options{MaxKeys: capacity, Policy: policy, LFU: &store.LFU{}}
		s.compare(strings.TrimPrefix(policy.String(), "allkeys-"), each(workloads, func(w workload) Cost {
			var misses int
			err = errors.Join(err, inLab(opts, func(b *lab) { misses = replay(b, w.keys) }))
			return cost(w.name, percent, 1-ratio(misses, requests))
		})...)
	}
	s.Notice = english.Sprintf("These are the hit ratios of a cache of %d keys over %d made-up requests. LRU is flushed by a scan and defeated by a loop, "+
		"and LFU, here counting every access with no time to decay, clings to old favourites; adaptive learns from the traffic when keys come back.", capacity, requests)
	return err
}

type workload struct {
	name string
	keys []string
}

func traffic(capacity, requests int) []workload {
	names := numbered("k", 2*requests)
	zipf := rand.NewZipf(rand.New(rand.NewPCG(seed, seed)), 1.2, 10, uint64(10*capacity))
	favourite := func() int { return int(zipf.Uint64()) }
	generate := func(name string, pick func(i int) int) workload {
		keys := make([]string, requests)
		for i := range keys {
			keys[i] = names[pick(i)]
		}
		return workload{name, keys}
	}
	return []workload{
		generate("Steady favourites", func(int) int { return favourite() }),
		generate("Favourites and scans", func(i int) int {
			if i/capacity%2 == 1 {
				return requests + i
			}
			return favourite()
		}),
		generate("Changing favourites", func(i int) int { return favourite() + i/(requests/4)*10*capacity }),
		generate("A loop too long to fit", func(i int) int { return i % (capacity * 3 / 2) }),
	}
}

// replay uses the store as a cache.
func replay(b *lab, keys []string) (misses int) {
	for _, key := range keys {
		if b.get(key) == missing {
			b.set("v", 0, key)
			misses++
		}
	}
	return misses
}
