package evict

import (
	"math"
	"sync"
	"sync/atomic"
)

const (
	// memory is the share of its counts that the model keeps at each refit.
	memory = 0.95
	// optimism is the number of imaginary returns at every age. It makes ages that no
	// key has reached look good, so some are kept that long; this is what finds loops.
	optimism = 2
	// pooling is how many observations it takes for a class to outweigh its group.
	pooling = 32

	// constantUse is the age up to which a key whose last gap was of the shortest class still counts as in use.
	constantUse = 2

	// The ticks between refits grow from the first figure to the second: a new store has most to learn.
	firstRefit    = 16
	refitInterval = ticksPerTurn

	// With few keys a turn is too short to pay for a refit, so several pass, to make up so many admissions.
	refitAdmissions = 1024
	maxPace         = 8
)

type (
	counts [classes][ages]float32
	// ranks holds the bits of positive floats, which compare as the floats do.
	ranks [classes][ages]uint32
)

type model struct {
	ranks    atomic.Pointer[ranks]
	lastFit  atomic.Uint32 // a tick
	interval atomic.Uint32
	fitting  atomic.Bool // guards totals

	*totals            // nil until the first refit
	newHits, newLosses [classes][ages]atomic.Uint32
}

type totals struct{ hits, losses counts }

// dormant is the interval of a model that nothing has asked for a victim yet.
const dormant = math.MaxUint32

// untrained is where every model starts.
var untrained = sync.OnceValue(func() *ranks {
	m := new(model)
	m.fit(new(counts))
	return m.ranks.Load()
})

func newModel() *model {
	m := new(model)
	m.ranks.Store(untrained())
	m.interval.Store(dormant)
	return m
}

// Census counts the keys that have neither returned nor been lost yet, by class and age.
type Census struct {
	waiting counts
	now     uint32
	scale   float32
}

// Add counts a resident that stands for so many.
func (c *Census) Add(u Usage, weight float32) {
	c.waiting[sighting(u).class()][ageBin(sighting(u).age(c.now))] += weight * c.scale
}

// RefitDue reports whether it is time for [Tracker.Refit].
func (t *Tracker) RefitDue() bool {
	m := t.model.Load()
	return m != nil && t.tick.Load()-m.lastFit.Load() >= m.interval.Load()
}

// Refit has survey fill a census, and then recomputes the ranks, unless another goroutine is doing so.
func (t *Tracker) Refit(survey func(*Census)) {
	m := t.model.Load()
	if m == nil || !m.fitting.CompareAndSwap(false, true) {
		return
	}
	defer m.fitting.Store(false)
	census := Census{now: t.tick.Load(), scale: 1 / float32(t.skip.Load()+1)}
	m.lastFit.Store(census.now)
	m.interval.Store(min(max(m.interval.Load()*17/16, firstRefit), refitInterval*max(t.pace.Load(), 1)))
	survey(&census)
	m.fit(&census.waiting)
}

func (m *model) fit(waiting *counts) {
	if m.totals == nil {
		m.totals = new(totals)
	}
	var atRisk counts
	for class := range classes {
		var older float32
		for bin := ages - 1; bin >= 0; bin-- {
			hits, losses := &m.hits[class][bin], &m.losses[class][bin]
			*hits = drain(&m.newHits[class][bin], *hits)
			*losses = drain(&m.newLosses[class][bin], *losses)
			// Keys lost or still waiting in a bin were there for half of it, on average.
			unresolved := *losses + waiting[class][bin]
			atRisk[class][bin] = older + *hits + unresolved/2
			older += *hits + unresolved
		}
	}
	next := new(ranks)
	m.fitGroup(next, &atRisk, 0, 1)
	for first := 1; first < classes; first += gaps {
		m.fitGroup(next, &atRisk, first, first+gaps)
		// A key is seen at most once a tick, so one that keeps returning within a tick or two
		// may be worth any number of hits. It must not go merely because it is large.
		for bin := range ageBin(constantUse) + 1 {
			next[first][bin] += 40 << 23 // times 2^40
		}
	}
	m.ranks.Store(next)
}

// drain moves new events into a decayed total.
func drain(events *atomic.Uint32, total float32) float32 {
	if total < 1e-3 {
		total = 0 // arithmetic on denormals is slow
	}
	if events.Load() == 0 {
		return total * memory
	}
	return total*memory + float32(events.Swap(0))
}

// fitGroup ranks the classes [first, end), which share a reuse count and lend each other evidence.
func (m *model) fitGroup(out *ranks, atRisk *counts, first, end int) {
	var prior [ages]float32
	for bin := range prior {
		var hits, risk float32 = optimism, optimism
		for class := first; class < end; class++ {
			hits, risk = hits+m.hits[class][bin], risk+atRisk[class][bin]
		}
		prior[bin] = hits / risk
	}
	for class := first; class < end; class++ {
		var odds [ages]float32
		for bin := range odds {
			odds[bin] = (m.hits[class][bin] + pooling*prior[bin]) / (atRisk[class][bin] + pooling)
		}
		var ratios [ages]float32
		rankAges(&ratios, &odds)
		for bin, ratio := range ratios {
			out[class][bin] = math.Float32bits(ratio)
		}
	}
}

// stay is the expected outcome of keeping a key over some run of ages.
type stay struct{ hits, time float32 }

func (s stay) then(next stay) stay {
	rest := 1 - s.hits
	return stay{s.hits + rest*next.hits, s.time + rest*next.time}
}

func (s stay) worseThan(other stay) bool { return s.hits*other.time < other.hits*s.time }

// rankAges gives each age the best ratio of hits to time over all lengths of stay.
// Going from old to young, a stack holds the later runs, best first, so each is merged once.
func rankAges(out, odds *[ages]float32) {
	var stack [ages]stay
	top := 0
	extend := func(s stay, top int) (stay, int) {
		for ; top > 0 && s.worseThan(stack[top-1]); top-- {
			s = s.then(stack[top-1])
		}
		return s, top
	}
	for bin := ages - 1; bin >= 0; bin-- {
		width := binWidth(bin)
		if width == 0 {
			continue
		}
		p := odds[bin]
		// A key is in the middle of its bin, on average.
		rest, _ := extend(stay{p / 2, width / 2 * (1 - p/4)}, top)
		out[bin] = rest.hits / rest.time

		var whole stay
		whole, top = extend(stay{p, width * (1 - p/2)}, top)
		stack[top] = whole
		top++
	}
}
