package difftest

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
)

// A Run is a series of episodes.
type Run struct {
	Redis    *Redis
	Open     Opener
	Grammar  *Grammar
	Seed     uint64 // of the first episode; the next has one more
	Episodes int
	All      bool // go on after a mismatch, and report one of each kind
}

// Do returns a report of each mismatch, and a transcript of the episodes.
func (r Run) Do() (reports []string, t Transcript) {
	seen := map[string]bool{}
	for seed := r.Seed; seed < r.Seed+uint64(r.Episodes); seed++ {
		setup := Setup{Protocol: 2 + int(seed%2), Tiny: seed%4 >= 2}
		calls := r.Grammar.episode(rand.New(rand.NewPCG(seed, 0)))
		p := play(r.Redis, r.Open, setup, calls)
		if len(p.mismatches) == 0 {
			t.episodes = append(t.episodes, p.episode)
		}
		for _, m := range p.mismatches {
			if seen[m.kind()] || r.find(setup, calls, m) == nil || r.find(setup, calls, m) == nil {
				continue
			}
			seen[m.kind()] = true
			reports = append(reports, fmt.Sprintf("seed %d (%s)\n%s", seed, setup, r.shrink(setup, calls, m)))
			if !r.All {
				return reports, t
			}
		}
	}
	return reports, t
}

// find plays calls, and returns a mismatch of the same kind as m, or nil.
func (r Run) find(setup Setup, calls []call, m *mismatch) *mismatch {
	for _, found := range play(r.Redis, r.Open, setup, calls).mismatches {
		if found.kind() == m.kind() {
			return found
		}
	}
	return nil
}

// shrink drops ever smaller runs of calls while the mismatch stays, and describes what is left.
func (r Run) shrink(setup Setup, calls []call, m *mismatch) string {
	for width := (len(calls) + 1) / 2; width > 0; width /= 2 {
		for end := len(calls); end > 0; end -= width {
			fewer := slices.Concat(calls[:max(end-width, 0)], calls[end:])
			if found := r.find(setup, fewer, m); found != nil {
				calls, m = fewer, found
			}
		}
	}
	if len(calls) == 0 || !slices.Equal(calls[len(calls)-1].Args, m.call.Args) {
		calls = append(slices.Clone(calls), m.call)
	}
	var report strings.Builder
	for _, c := range calls {
		fmt.Fprintf(&report, "  %.2000s\n", c)
	}
	return report.String() + m.String()
}
