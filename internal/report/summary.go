package report

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/marrow/marrow/store"
)

const disclaimer = "Memory is what these keys would take in marrow, with its default thresholds: not in Redis or Valkey."

// report sums up. Lists are never nil, so that JSON has no nulls.
func (s *survey) report(c *census, hasTail bool) (*Report, error) {
	r := &Report{
		File: quote(s.opts.Name), FileSize: s.file.Offset(), Format: s.file.Version().String(), Writer: s.writer(),
		Time: s.opts.Time.UTC().Truncate(time.Second), TimeIsOwn: s.timeIsOwn,
		Types: []Group{}, Encodings: []Group{}, Databases: []Group{}, Skipped: []Skipped{},
		Biggest: append([]Key{}, c.biggest.ranking()...), Notes: []string{disclaimer},
	}
	r.addForms(c.forms)
	r.addDatabases(c.databases[:])
	r.addPrefixes(&c.prefixes, s.opts.Top)
	for i := range r.Biggest {
		r.Biggest[i].Name = quote(r.Biggest[i].Name)
	}
	for i, u := range c.ttls {
		r.TTLs = append(r.TTLs, Group{spans[i].name, u})
	}
	for _, what := range slices.Sorted(maps.Keys(s.skipped)) {
		r.Skipped = append(r.Skipped, Skipped{what, s.skipped[what]})
		r.note("Left out, because marrow cannot hold it: %s (%s).", what, humanize.Comma(s.skipped[what]))
	}
	if hasTail {
		r.note("More data follows the snapshot, as in an append-only file. It is not counted.")
	}
	extra, err := overhead(c.databases[:])
	r.Memory = r.KeyMemory + extra
	r.Thresholds = c.trials.options(r.Memory)
	return r, err
}

func (s *survey) writer() string {
	for _, w := range [][2]string{{"valkey-ver", "Valkey"}, {"redis-ver", "Redis"}} {
		if version, ok := s.file.Aux(w[0]); ok {
			return w[1] + " " + shorten(quote(version), labelLen)
		}
	}
	return ""
}

func (r *Report) note(format string, args ...any) {
	r.Notes = append(r.Notes, fmt.Sprintf(format, args...))
}

func (r *Report) addForms(forms []form) {
	for _, f := range forms {
		r.Keys, r.KeyMemory = r.Keys+f.Keys, r.KeyMemory+f.Memory
		r.Encodings = append(r.Encodings, Group{fmt.Sprint(f.typ, " ", f.encoding), f.Usage})
		if i := slices.IndexFunc(r.Types, func(g Group) bool { return g.Name == string(f.typ) }); i >= 0 {
			r.Types[i].add(f.Usage)
		} else {
			r.Types = append(r.Types, Group{string(f.typ), f.Usage})
		}
	}
	slices.SortFunc(r.Types, largestFirst)
	slices.SortFunc(r.Encodings, largestFirst)
}

func (r *Report) addDatabases(databases []Usage) {
	var beyond bool
	for i, u := range databases {
		if u.Keys == 0 {
			continue
		}
		name := strconv.Itoa(i)
		if i == lastDB {
			name += " and up"
		}
		r.Databases, beyond = append(r.Databases, Group{name, u}), i >= store.Databases
	}
	if beyond {
		r.note("A store has only databases 0 to %d, and would refuse this file. The others are counted all the same.", store.Databases-1)
	}
}

func (r *Report) addPrefixes(tree *prefixTree, top int) {
	groups, approximate := tree.groups()
	slices.SortFunc(groups, largestFirst)
	top = min(top, len(groups))
	r.Prefixes, r.PrefixesApproximate = append([]Group{}, groups[:top]...), approximate
	for _, g := range groups[top:] {
		r.OtherPrefixes.add(g.Usage)
	}
	if approximate {
		r.note("The prefixes are approximate: there were too many to keep, so some keys of a named one may be counted under a * instead.")
	}
}
