package report

import (
	"slices"

	"github.com/marrow/marrow/object"
)

var (
	defaults = object.DefaultConfig()

	hashLimits = limits{
		Setting{"hash-max-listpack-entries", "HashMaxListpackEntries", defaults.HashMaxListpackEntries},
		Setting{"hash-max-listpack-value", "HashMaxListpackValue", defaults.HashMaxListpackValue},
	}
	setLimits = limits{
		Setting{"set-max-listpack-entries", "SetMaxListpackEntries", defaults.SetMaxListpackEntries},
		Setting{"set-max-listpack-value", "SetMaxListpackValue", defaults.SetMaxListpackValue},
	}
	zsetLimits = limits{
		Setting{"zset-max-listpack-entries", "ZSetMaxListpackEntries", defaults.ZSetMaxListpackEntries},
		Setting{"zset-max-listpack-value", "ZSetMaxListpackValue", defaults.ZSetMaxListpackValue},
	}
	intsetLimits = limits{entries: Setting{"set-max-intset-entries", "SetMaxIntsetEntries", defaults.SetMaxIntsetEntries}}
)

// limits are the default thresholds of a compact encoding. An intset has none on its values.
type limits struct{ entries, value Setting }

// A ladder is the options for one compact encoding: half the entries, and then ever higher thresholds.
type ladder struct {
	lower  Option
	higher []rung
}

type rung struct {
	entries, value int
	Option
}

// newLadder takes the multiples of the defaults to try.
func newLadder(l limits, entries, values []int) (d ladder) {
	d.lower.Settings = []Setting{l.entries.at(l.entries.Value / 2)}
	for _, e := range entries {
		for _, v := range values {
			r := rung{entries: e * l.entries.Value, value: v * l.value.Value}
			if e > 1 {
				r.Settings = append(r.Settings, l.entries.at(r.entries))
			}
			if v > 1 {
				r.Settings = append(r.Settings, l.value.at(r.value))
			}
			if r.Settings != nil {
				d.higher = append(d.higher, r)
			}
		}
	}
	return d
}

func (s Setting) at(value int) Setting { return Setting{s.Name, s.Field, value} }

func (d *ladder) top() *rung { return &d.higher[len(d.higher)-1] }

// climb credits each rung under which a key would be compact, and take so much memory.
func (d *ladder) climb(key *Key, longest int, memory int64) {
	for i := range d.higher {
		if r := &d.higher[i]; key.Len <= r.entries && longest <= r.value {
			r.credit(key, memory)
		}
	}
}

func (o *Option) credit(key *Key, memory int64) {
	if memory != key.Memory {
		o.Keys++
		o.Saving += key.Memory - memory
	}
}

// options leaves out each rung that changes no more keys than one below it.
func (d *ladder) options() (options []Option) {
	for i, r := range d.higher {
		if !slices.ContainsFunc(d.higher[:i], func(below rung) bool { return below.value <= r.value && below.Keys == r.Keys }) {
			options = append(options, r.Option)
		}
	}
	return append(options, d.lower)
}

// trials are all the options, with what they would do to the keys so far.
type trials struct {
	hash, set, intset, zset ladder
	lists                   []listTrial

	scratch
}

func newTrials() trials {
	entries, values := []int{1, 2, 4}, []int{1, 2, 4, 16}
	return trials{
		hash: newLadder(hashLimits, entries, values),
		// No higher: a set of more members than an intset may have is loaded as a table.
		set:    newLadder(setLimits, entries, values),
		intset: newLadder(intsetLimits, []int{2, 4, 16}, []int{1}),
		zset:   newLadder(zsetLimits, entries, values),
		lists:  newListTrials(),
	}
}

func (t *trials) all() (options []*Option) {
	for _, d := range []*ladder{&t.hash, &t.set, &t.intset, &t.zset} {
		options = append(options, &d.lower)
		for i := range d.higher {
			options = append(options, &d.higher[i].Option)
		}
	}
	for i := range t.lists {
		options = append(options, &t.lists[i].Option)
	}
	return options
}

func (t *trials) merge(other *trials) {
	ours := t.all()
	for i, theirs := range other.all() {
		ours[i].Keys += theirs.Keys
		ours[i].Saving += theirs.Saving
	}
}

// options returns those that would change anything, in a store of so much memory.
func (t *trials) options(memory int64) []Option {
	var lists []Option
	for _, trial := range t.lists {
		lists = append(lists, trial.Option)
	}
	all := []Option{}
	for _, family := range [][]Option{t.hash.options(), t.set.options(), t.intset.options(), t.zset.options(), lists} {
		suggest(family, memory)
		all = append(all, slices.DeleteFunc(family, func(o Option) bool { return o.Keys == 0 })...)
	}
	return all
}

// suggest picks the mildest option with nine tenths of the best saving, since compact encodings
// get slower as they grow. None is worth it for under 1% of the memory.
func suggest(family []Option, memory int64) {
	var best int64
	for _, o := range family {
		if !o.NeedsRewrite {
			best = max(best, o.Saving)
		}
	}
	enough := max(best-best/10, memory/100, 1)
	if i := slices.IndexFunc(family, func(o Option) bool { return !o.NeedsRewrite && o.Saving >= enough }); i >= 0 {
		family[i].Suggested = true
	}
}
