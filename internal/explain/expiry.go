package explain

import (
	"errors"
	"math/rand/v2"
	"time"

	"github.com/marrow/marrow/inspect"
	"github.com/marrow/marrow/internal/bridge"
	"github.com/marrow/marrow/store"
)

const shortTTL = 5 * time.Second

func teachExpiry(l *Lesson) error {
	l.Redis = "Redis keeps a second table of the keys that have a TTL, and samples it many times a second, so a few expired keys among many live ones can linger. " +
		"marrow sets one timer for the earliest deadline, and each sweep frees all that are due."
	return errors.Join(
		inLab(store.Options{}, func(b *lab) { expiryByRegion(l, b) }),
		inLab(store.Options{}, func(b *lab) { expiryAtScale(l.step("The work follows the deadlines, not the keys"), b) }))
}

// addSessions adds keys that last from one hour to a day.
func addSessions(b *lab, n int) {
	random := rand.New(rand.NewPCG(seed, seed))
	keys := numbered("session:", n)
	b.set("v", 24*time.Hour, keys...) // a region that splits hands down its time, so let the splitting finish first
	for _, key := range keys {
		b.set("v", time.Duration(60+random.IntN(23*60))*time.Minute, key)
	}
}

func expiryByRegion(l *Lesson, b *lab) {
	const sessions = 250
	addSessions(b, sessions)
	draw := func() inspect.Picture { return drawRegions(b) }
	codes := numbered("code:", 3)

	s := l.step("Each region knows its earliest deadline")
	s.watch(draw, func() { b.set("v", shortTTL, codes...) })
	s.Notice = english.Sprintf("The table of %d sessions is divided by hash into %d regions, and the index is one time for each. "+
		"Adding %d codes that last %v only lowers the times of their regions.", sessions, len(b.probe.Regions()), len(codes), shortTTL)
	s.measure(cost("Keys", whole, b.Stats().Keys), cost("Bytes of index", whole, b.Stats().Databases[0].ExpiryMemory))

	s = l.step("A read never sees an expired key")
	b.wait(2 * shortTTL)
	hits := b.Stats().Hits
	s.watch(draw, func() { b.get(codes[0]) })
	s.Notice = english.Sprintf("%v later, with sweeps held back, GET %s checks the deadline, frees the key and misses. "+
		"The index is not told: its times need only be early enough.", 2*shortTTL, codes[0])
	stats := b.Stats()
	s.measure(cost("Values returned", whole, stats.Hits-hits), cost("Keys freed", whole, stats.ExpiredKeys), cost("Expired keys still held", whole, stats.Keys-sessions))

	s = l.step("A sweep visits only the regions that are due")
	regions, keys := due(b)
	s.watch(draw, b.probe.Sweep)
	s.Notice = english.Sprintf("The sweep reads the keys of %d regions, frees what has expired, and notes the earliest deadline that is left in each. "+
		"The timer can then sleep until the earliest of all.", regions)
	s.measure(cost("Keys read", whole, keys), cost("Keys freed", whole, b.Stats().ExpiredKeys-stats.ExpiredKeys),
		cost("Expired keys still held", whole, b.Stats().Keys-sessions))
}

func isDue(b *lab, r bridge.ProbedRegion) bool { return r.Soonest < b.now().UnixMilli() }

// due counts what a sweep would have to read.
func due(b *lab) (regions, keys int) {
	for _, r := range b.probe.Regions() {
		if isDue(b, r) {
			regions, keys = regions+1, keys+len(r.Keys)
		}
	}
	return regions, keys
}

func drawRegions(b *lab) inspect.Picture {
	regions := each(b.probe.Regions(), func(r bridge.ProbedRegion) inspect.Cell {
		c := inspect.Cell{Text: time.UnixMilli(r.Soonest).UTC().Format(time.TimeOnly), Note: english.Sprintf("%d keys", len(r.Keys)), Tone: inspect.Meta}
		if isDue(b, r) {
			c.Tone, c.Note = inspect.Special, english.Sprintf("%d, due", len(r.Keys))
		}
		return c
	})
	index := inspect.Strip{Caption: "A box for each region, with the time before which none of its keys expires", Groups: []inspect.Group{{Cells: regions}}}
	return picture("Deadline index at "+b.now().Format(time.TimeOnly), index)
}

func expiryAtScale(s *Step, b *lab) {
	const sessions, codes = 20_000, 20
	addSessions(b, sessions)
	var keys int
	elapsed := timeOnce(func() func() {
		b.set("v", shortTTL, numbered("code:", codes)...)
		b.wait(2 * shortTTL)
		_, keys = due(b)
		return b.probe.Sweep
	})
	stats := b.Stats()
	s.Notice = english.Sprintf("To find %d expired keys among %d live ones, a sweep reads %.1f%% of the table. "+
		"A heap of deadlines would read fewer, but needs a pointer for each key and an update whenever one is deleted.", codes, sessions, 100*ratio(keys, sessions+codes))
	s.measure(cost("Keys read", whole, keys), cost("Expired keys still held", whole, stats.Keys-sessions),
		cost("Bytes of index a key", tenths, ratio(stats.Databases[0].ExpiryMemory, stats.Keys)), cost("Time to sweep", nanos, elapsed))
}
