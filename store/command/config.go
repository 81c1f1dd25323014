package command

import (
	"errors"
	"slices"
	"strings"
	"sync"

	"github.com/marrow/marrow/internal/glob"
	"github.com/marrow/marrow/store"
)

const configFlags = Admin | NoScript | anyState

var configCommands = []Spec{
	{Name: "config", Arity: -2},
	{Name: "config|get", Arity: -3, Flags: configFlags, Run: configGet},
	{Name: "config|set", Arity: -4, Flags: configFlags | WholeStore, Run: configSet},
	{Name: "config|resetstat", Arity: 2, Flags: configFlags | WholeStore, Run: configResetStat},
	{Name: "config|rewrite", Arity: 2, Flags: configFlags, Run: refuseWith("ERR The server is running without a config file")},
	helpSpec("config",
		"GET <pattern> [<pattern> ...]", "The settings whose names match, with their values.",
		"SET <name> <value> [<name> <value> ...]", "Change all of these settings, or none.",
		"RESETSTAT", "Set INFO's counters to zero.",
		"REWRITE", "Fails, as there is no configuration file."),
}

// settings is an Engine's parameters, which are fixed once it is made.
type settings struct {
	all []Setting
	// changing is held while settings outside the store change. Its holder never waits
	// for the store, as a transaction that holds the store may be waiting for it.
	changing sync.Mutex
}

func (s *settings) add(more ...Setting) {
	for _, setting := range more {
		if old := s.named(setting.Name); old != nil {
			*old = setting
		} else {
			s.all = append(s.all, setting)
		}
	}
}

func (s *settings) named(name string) *Setting {
	for i := range s.all {
		if setting := &s.all[i]; is(name, setting.Name) || name != "" && is(name, setting.Alias) {
			return setting
		}
	}
	return nil
}

func configGet(c *Call) Reply {
	var found []string
	settings, opts, seen := &c.engine.settings, c.DB.Options(), map[string]bool{}
	add := func(name string, setting *Setting) {
		if lower := strings.ToLower(name); !seen[lower] {
			seen[lower], found = true, append(found, name, setting.value(&opts))
		}
	}
	for _, pattern := range c.Args[2:] {
		if !strings.ContainsAny(pattern, "[*?") {
			if setting := settings.named(pattern); setting != nil {
				add(pattern, setting)
			}
			continue
		}
		pattern = strings.ToLower(pattern)
		for i := range settings.all {
			setting := &settings.all[i]
			for _, name := range [2]string{setting.Name, setting.Alias} {
				if name != "" && !setting.hidden && glob.Match(pattern, name) {
					add(name, setting)
				}
			}
		}
	}
	return bulkMap.of(found)
}

// assignment is one pair of CONFIG SET.
type assignment struct {
	*Setting
	name, value string
}

func errSetting(name string, why error) Reply {
	return Errorf("ERR CONFIG SET failed (possibly related to argument '%s') - %v", clip(name, shown), why)
}

func configSet(c *Call) Reply {
	settings := &c.engine.settings
	changes, failure := settings.parse(c.Args[2:])
	if failure.IsError() {
		return failure
	}
	// The store goes last, and all at once, since what it evicts cannot be put back.
	undo, failure := settings.apply(changes, c.DB.Options())
	changes = slices.DeleteFunc(changes, func(a assignment) bool { return a.option == nil })
	if failure.IsError() || len(changes) == 0 {
		return failure
	}
	err := c.DB.Reconfigure(func(opts *store.Options) {
		for _, a := range changes {
			_ = a.option.set(opts, a.value) // apply has tried it
		}
	})
	if err != nil {
		settings.apply(undo, store.Options{})
	}
	return done(err)
}

func (s *settings) parse(pairs []string) (changes []assignment, failure Reply) {
	if len(pairs)%2 != 0 {
		return nil, errSyntax
	}
	for pair := range slices.Chunk(pairs, 2) {
		name, setting := pair[0], s.named(pair[0])
		switch {
		case setting == nil:
			return nil, Errorf("ERR Unknown option or number of arguments for CONFIG SET - '%s'", clip(name, shown))
		case setting.Set == nil && setting.option == nil:
			return nil, errSetting(name, errors.New("can't set immutable config"))
		case slices.ContainsFunc(changes, func(a assignment) bool { return is(name, a.name) }):
			return nil, errSetting(name, errors.New("duplicate parameter"))
		}
		changes = append(changes, assignment{setting, strings.ToLower(name), strings.Clone(pair[1])})
	}
	return changes, Reply{}
}

// apply makes all the changes outside the store or none, and tries the store's on a draft
// of its options. It returns the changes that would undo its own, and OK or an error.
func (s *settings) apply(changes []assignment, draft store.Options) (undo []assignment, outcome Reply) {
	s.changing.Lock()
	defer s.changing.Unlock()
	for _, a := range changes {
		var err error
		if a.option != nil {
			err = a.option.set(&draft, a.value)
		} else {
			undo = slices.Insert(undo, 0, assignment{a.Setting, a.name, a.Get()})
			err = a.Set(a.value)
		}
		if err != nil {
			for _, old := range undo {
				_ = old.Set(old.value) // a setting accepts what it showed
			}
			return nil, errSetting(a.name, err)
		}
	}
	return undo, OK()
}

func configResetStat(c *Call) Reply {
	if err := c.DB.ResetStats(); err != nil {
		return Fail(err)
	}
	for _, section := range c.engine.info {
		if section.Reset != nil {
			section.Reset()
		}
	}
	return OK()
}
