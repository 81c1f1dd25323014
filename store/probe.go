package store

import (
	"context"
	"strings"

	"github.com/marrow/marrow/internal/bridge"
	"github.com/marrow/marrow/internal/record"
	"github.com/marrow/marrow/rdb"
)

// probe implements [bridge.Probe].
type probe struct {
	engine *engine
	shard  *shard
	space  *space
}

// Probe is for the bridge.
func (e *engine) Probe() bridge.Probe { return probe{e, &e.shards[0], &e.database(0)[0]} }

func (p probe) Regions() (regions []bridge.ProbedRegion) {
	p.engine.alone(func() {
		for _, r := range p.space.deadlines.Layout() {
			var keys []string
			p.space.table.Range(r.From, r.To, func(entry *record.Entry) { keys = append(keys, strings.Clone(entry.Key())) })
			regions = append(regions, bridge.ProbedRegion{Region: r, Keys: keys})
		}
	})
	return regions
}

func (p probe) Sweep() { p.engine.sweep() }

func (p probe) Ranks() map[string]uint32 {
	ranks := map[string]uint32{}
	p.engine.alone(func() {
		for entry := range p.space.table.All() {
			ranks[strings.Clone(entry.Key())] = p.engine.rank(p.shard, entry)
		}
	})
	return ranks
}

func (p probe) Cut(w *rdb.Writer) (bridge.ManualSnapshot, error) {
	p.engine.saving <- struct{}{}
	s, err := p.engine.beginSnapshot(context.Background(), w, func(int64) {})
	if err != nil {
		<-p.engine.saving
		return nil, err
	}
	return manualSnapshot{p, s}, nil
}

// manualSnapshot implements [bridge.ManualSnapshot].
type manualSnapshot struct {
	probe
	snapshot *snapshot
}

func (m manualSnapshot) Saved() (saved []bool) {
	m.engine.alone(func() {
		if b := m.space.unsaved; b != nil {
			for region := range 64 * len(b.saved) {
				saved = append(saved, b.saved[region/64]>>(region%64)&1 == 1)
			}
		}
	})
	return saved
}

func (m manualSnapshot) Step() { m.snapshot.step(m.shard) }

func (m manualSnapshot) Finish() error {
	defer func() { <-m.engine.saving }()
	return m.snapshot.run()
}
