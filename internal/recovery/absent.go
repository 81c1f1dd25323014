package recovery

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/marrow/marrow/rdb"
	"github.com/marrow/marrow/store"
)

// Absent knows the keys whose values were skipped, because marrow cannot hold them. The zero value is ready to use.
type Absent struct {
	// keys has a bit for each database in which a name was skipped. As values can move, it is absent from all.
	keys map[string]uint16
}

func (a *Absent) add(db int, key string) {
	if a.keys == nil {
		a.keys = map[string]uint16{}
	}
	a.keys[strings.Clone(key)] |= 1 << (db % store.Databases)
}

func (a *Absent) has(key string) bool { return a.keys[key] != 0 }

// Note takes what a snapshot's reader has skipped, and describes it.
func (a *Absent) Note(item rdb.Unsupported) string {
	if item.Key == "" {
		return item.Error()
	}
	a.add(item.DB, item.Key)
	return fmt.Sprintf("%v at key %.200q of database %d", &item, item.Key, item.DB)
}

var errLostValue = errors.New("its key's value was skipped")

// Admit comes before each command, and returns the one to run. It refuses one that would build on a value that is absent.
func (a *Absent) Admit(view *store.DB, args []string) ([]string, error) {
	switch name := args[0]; {
	case len(a.keys) == 0:
	case is(name, "flushall"):
		a.keys = nil
	case len(args) < 2:
	case is(name, "del"), is(name, "unlink"):
		for _, key := range args[1:] {
			a.forget(view.Index(), key)
		}
	case isModular(name) && a.has(args[1]):
		return nil, errLostValue // adding to a new filter would make one that denies most of its items
	case is(name, "copy") && a.lacks(view, args[1]):
		return nil, errLostValue // it would copy nothing, and leave the target's old value
	case is(name, "set") && a.lacks(view, args[1]):
		return withoutXX(args, 3), nil
	case is(name, "msetex"):
		if count, err := strconv.ParseUint(args[1], 10, 24); err == nil {
			return withoutXX(args, 2+2*int(count)), nil
		}
	}
	return args, nil
}

func (a *Absent) forget(db int, key string) {
	if a.keys[key] == 1<<db {
		delete(a.keys, key)
	}
}

// lacks reports whether a key was skipped, and has been given no other value since.
func (a *Absent) lacks(view *store.DB, key string) bool {
	if !a.has(key) {
		return false
	}
	n, err := view.Exists(key)
	return err == nil && n == 0
}

// withoutXX drops from a command's options a condition that held where it first ran, and would not for an absent key.
func withoutXX(args []string, firstOption int) []string {
	for i := firstOption; i < len(args); i++ {
		if is(args[i], "xx") {
			return slices.Concat(args[:i], args[i+1:])
		}
	}
	return args
}

// Explains tells a sound command for a feature that marrow lacks from one that should have worked.
func (a *Absent) Explains(args []string) bool {
	name := args[0]
	switch {
	case is(name, "function"), isModular(name):
		return true
	case is(name, "restore"):
		return isForeignPayload(args)
	}
	return (isRename(name) && len(args) == 3 || is(name, "copy") && len(args) > 2) && a.has(args[1])
}

// Skip stands in for a command that [Absent.Explains], and describes it.
func (a *Absent) Skip(view *store.DB, args []string) (what string, err error) {
	name := args[0]
	what = fmt.Sprintf("unsupported command %.64q", strings.ToUpper(name))
	if is(name, "function") || len(args) == 1 {
		return what, nil
	}
	key := args[1]
	what += fmt.Sprintf(" at key %.200q of database %d", key, view.Index())
	switch {
	case isRename(name):
		a.forget(view.Index(), key)
		key = args[2]
	case is(name, "copy"):
		key = args[2]
		if view, err = copyTarget(view, args[3:]); err != nil {
			return what, err
		}
	}
	a.add(view.Index(), key)
	if !isModular(name) || isFilter(name) { // what was there is no longer the value
		_, err = view.Del(key)
	}
	return what, err
}

// copyTarget returns the database that COPY's options name.
func copyTarget(view *store.DB, options []string) (*store.DB, error) {
	i := slices.IndexFunc(options, func(option string) bool { return is(option, "db") })
	if i < 0 {
		return view, nil
	}
	index, err := Selected(options[i:min(i+2, len(options))])
	if err != nil {
		return nil, err
	}
	return view.Select(index)
}

// isModular reports whether a name is that of a module's command, or of a type that marrow lacks.
func isModular(name string) bool {
	return strings.Contains(name, ".") || slices.Contains(foreignWrites, strings.ToLower(name))
}

// foreignWrites are the writes to vector sets and arrays.
var foreignWrites = []string{
	"vadd", "vrem", "vsetattr",
	"arset", "armset", "ardel", "ardelrange", "arinsert", "arring", "arseek",
}

func isForeignPayload(args []string) bool {
	if len(args) < 4 {
		return false
	}
	_, err := rdb.Restore([]byte(args[3]), nil)
	_, foreign := errors.AsType[*rdb.Unsupported](err)
	return foreign
}

func isFilter(name string) bool {
	module, _, _ := strings.Cut(name, ".")
	return is(module, "bf") || is(module, "cf")
}

func isRename(name string) bool { return is(name, "rename") || is(name, "renamenx") }
