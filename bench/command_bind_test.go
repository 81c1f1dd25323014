package bench

import (
	"context"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/marrow/marrow/store"
	streams "github.com/marrow/marrow/stream"
)

// A binding is a call of the typed API whose arguments are ready.
type binding struct {
	call   func() error
	result any // points to what the call returned, for the tests
}

// A session is a store, with the typed counterparts of a connection's state.
type session struct {
	*store.DB
	subscription *store.Subscription
	watch        *store.Watch
}

// binders make bindings from the text of calls, by the name of the command. They understand
// only the options that the cases use.
type binders map[string]func(db *session, a words) binding

var bindings = func() binders {
	all := binders{}
	for _, family := range []binders{
		stringBinders, keyBinders, listBinders, hashBinders, setBinders, zsetBinders,
		streamBinders, bitBinders, geoBinders, filterBinders, messageBinders,
	} {
		maps.Copy(all, family)
	}
	return all
}()

var background = context.Background()

// plain binds a call that has no result to check.
func plain(call func() error) binding { return binding{call: call} }

// f1 to f4 bind a method of so many arguments, and v0 to v2 one with a variadic argument after so many.

func f0[R any](f func() (R, error)) binding {
	r := new(R)
	return binding{func() (err error) { *r, err = f(); return err }, r}
}

func f1[A, R any](f func(A) (R, error), a A) binding {
	r := new(R)
	return binding{func() (err error) { *r, err = f(a); return err }, r}
}

func f2[A, B, R any](f func(A, B) (R, error), a A, b B) binding {
	r := new(R)
	return binding{func() (err error) { *r, err = f(a, b); return err }, r}
}

func f3[A, B, C, R any](f func(A, B, C) (R, error), a A, b B, c C) binding {
	r := new(R)
	return binding{func() (err error) { *r, err = f(a, b, c); return err }, r}
}

func f4[A, B, C, D, R any](f func(A, B, C, D) (R, error), a A, b B, c C, d D) binding {
	r := new(R)
	return binding{func() (err error) { *r, err = f(a, b, c, d); return err }, r}
}

func v0[V, R any](f func(...V) (R, error), v ...V) binding {
	r := new(R)
	return binding{func() (err error) { *r, err = f(v...); return err }, r}
}

func v1[A, V, R any](f func(A, ...V) (R, error), a A, v ...V) binding {
	r := new(R)
	return binding{func() (err error) { *r, err = f(a, v...); return err }, r}
}

func v2[A, B, V, R any](f func(A, B, ...V) (R, error), a A, b B, v ...V) binding {
	r := new(R)
	return binding{func() (err error) { *r, err = f(a, b, v...); return err }, r}
}

// second keeps the second of a method's two results.
func second[A, R any](_ A, r R, err error) (R, error) { return r, err }

// first keeps the first.
func first[R, B any](r R, _ B, err error) (R, error) { return r, err }

// words are a call's arguments, from the command's name on.
type words []string

func (a words) int(i int) int64             { return must(strconv.ParseInt(a[i], 10, 64)) }
func (a words) float(i int) float64         { return must(strconv.ParseFloat(a[i], 64)) }
func (a words) seconds(i int) time.Duration { return time.Duration(a.int(i)) * time.Second }
func (a words) millis(i int) time.Duration  { return time.Duration(a.int(i)) * time.Millisecond }
func (a words) has(option string) bool      { return slices.Contains(a, option) }

// after returns what follows an option.
func (a words) after(option string) words { return a[slices.Index(a, option)+1:] }

// option returns the number that follows an option, or 0.
func (a words) option(name string) int64 {
	if !a.has(name) {
		return 0
	}
	return a.after(name).int(0)
}

func (a words) ttl() time.Duration { return time.Duration(a.option("EX")) * time.Second }

// keys returns the arguments that a number at i counts.
func (a words) keys(i int) []string { return a[i+1:][:a.int(i)] }

func (a words) score(i int) store.ScoreBound {
	if rest, ok := strings.CutPrefix(a[i], "("); ok {
		return store.Excl(words{rest}.float(0))
	}
	return store.Incl(a.float(i))
}

func (a words) lex(i int) store.LexBound {
	switch a[i] {
	case "-":
		return store.LexMin()
	case "+":
		return store.LexMax()
	}
	return store.LexIncl(a[i][1:])
}

func (a words) id(i int) store.XID {
	if a[i] == "+" {
		return streams.MaxID()
	}
	id, _ := streams.ParseID(a[i]) // - and * are the zero ID
	return id
}
