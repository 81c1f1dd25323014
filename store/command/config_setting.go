package command

import (
	"errors"
	"fmt"
	"math"
	"strings"
	"sync/atomic"

	"github.com/marrow/marrow/internal/num"
	"github.com/marrow/marrow/store"
)

// Setting is a parameter of CONFIG. Its functions are called from any
// goroutine, perhaps inside a transaction, and so must not use the store.
type Setting struct {
	Name  string
	Alias string // an older name
	Get   func() string
	// Set is nil if the setting cannot change. Its error's text ends CONFIG SET's.
	// It must accept what Get returns, which is how a CONFIG SET that fails is undone.
	Set func(value string) error

	option *storeOption // in place of Get and Set
	hidden bool         // from patterns
}

func (s *Setting) value(opts *store.Options) string {
	if s.option != nil {
		return s.option.get(opts)
	}
	return s.Get()
}

// IntSetting returns a setting that keeps an integer between two bounds.
func IntSetting(name string, value *atomic.Int64, least, most int64) Setting {
	return numberSetting(name, value, numberRange{parseSettingInt, least, most})
}

// MemorySetting is [IntSetting] for a size in bytes, which may have a unit: 1k is 1000, and 1kb is 1024.
func MemorySetting(name string, value *atomic.Int64, least, most int64) Setting {
	return numberSetting(name, value, numberRange{parseSettingSize, least, most})
}

func numberSetting(name string, value *atomic.Int64, r numberRange) Setting {
	return Setting{Name: name, Get: func() string { return decimal(value.Load()) }, Set: func(text string) error {
		n, err := r.read(text)
		if err == nil {
			value.Store(n)
		}
		return err
	}}
}

func switchSetting(name string, on *atomic.Bool) Setting {
	get := func() string { return showSwitch(on.Load()) }
	return Setting{Name: name, Get: get, Set: func(text string) error {
		text, err := readSwitch(text)
		if err == nil {
			on.Store(text == "yes")
		}
		return err
	}}
}

// numberRange is the values of a numeric setting.
type numberRange struct {
	parse       func(string) (int64, error)
	least, most int64
}

var (
	anyCount    = numberRange{parseSettingInt, 0, math.MaxInt64}
	anySmallInt = numberRange{parseSettingInt, 0, math.MaxInt32}
	anyPeriod   = numberRange{parseSettingInt, 1, math.MaxInt32}
	anySize     = numberRange{parseSettingSize, 0, math.MaxInt64}
)

func (r numberRange) read(text string) (int64, error) {
	n, err := r.parse(text)
	if err == nil && (n < r.least || n > r.most) {
		err = fmt.Errorf("argument must be between %d and %d inclusive", r.least, r.most)
	}
	return n, err
}

func parseSettingInt(text string) (int64, error) {
	n, ok := num.ParseInt(text)
	if !ok {
		return 0, errors.New("argument couldn't be parsed into an integer")
	}
	return n, nil
}

func parseSettingSize(text string) (int64, error) {
	n, ok := num.ParseBytes(text)
	if !ok {
		return 0, errors.New("argument must be a memory value")
	}
	return n, nil
}

func showSwitch(on bool) string { return [2]string{"no", "yes"}[oneIf(on)] }

func readSwitch(text string) (string, error) {
	word, err := readOneOf("yes", "no")(text)
	if err != nil {
		return "", errors.New("argument must be 'yes' or 'no'")
	}
	return word, nil
}

func readOneOf(words ...string) func(string) (string, error) {
	return func(text string) (string, error) {
		for _, word := range words {
			if is(text, word) {
				return word, nil
			}
		}
		return "", errors.New("argument(s) must be one of the following: " + strings.Join(words, ", "))
	}
}

// redisWords is an error whose text has to be Redis's, capital letter and all.
type redisWords string

func (w redisWords) Error() string { return string(w) }
