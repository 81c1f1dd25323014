package command

import (
	"github.com/marrow/marrow/store"
)

// Spec describes a command, for dispatch, for transactions and for COMMAND.
type Spec struct {
	// Name is in lower case. A subcommand's is "config|get", and its parent needs a Spec too.
	Name string
	// Arity counts the name. A negative one is a least count.
	Arity int
	Flags Flag
	Keys  []KeySpec
	// Run may be nil for a parent that always needs a subcommand.
	Run func(*Call) Reply
	// Writes, if set, says whether one call may write, where Flags cannot tell: a script's own flags do.
	Writes func(args []string) bool

	// These take the place of Run when just so many arguments follow the name. They save [Do] the making of a Call.
	unary   func(db *store.DB, a string) Reply
	binary  func(db *store.DB, a, b string) Reply
	ternary func(db *store.DB, a, b, c string) Reply
	others  func(*Call) Reply // in a table, the Run that was given with them

	id          int      // its index in the table
	word        spelling // the last part of its name
	group       *Group
	subcommands []*Spec
	subindex    index // nil if there are none
}

// Group is the commands that Redis's documentation files under one name, such as "sorted-set".
type Group struct {
	Name  string
	Specs []Spec
}

// Flag is a fact about a command.
type Flag uint32

// Up to AllowBusy these are Redis's command flags, in the order that COMMAND lists them.
const (
	Write Flag = 1 << iota
	ReadOnly
	DenyOOM
	Admin
	PubSub
	NoScript
	Blocking
	Loading
	Stale
	SkipMonitor
	SkipSlowlog
	Fast
	NoAuth
	NoMandatoryKeys
	NoAsyncLoading
	NoMulti
	AllowBusy

	Dangerous    // in the ACL category @dangerous, though not Admin
	MayReplicate // it has effects, though not Write: PUBLISH, PFCOUNT, EVAL
	WholeStore   // it may use keys that it does not name, so a transaction must lock them all
	Stateful     // it needs a [Conn]
)

func (s *Spec) accepts(args int) bool { return args == s.Arity || s.Arity < 0 && args >= -s.Arity }

// runs reports whether a result of lookup can run with so many arguments.
func (s *Spec) runs(args int) bool { return s != nil && s.accepts(args) && s.Run != nil }

func (s *Spec) runByCount(c *Call) Reply {
	switch {
	case len(c.Args) == 2 && s.unary != nil:
		return s.unary(c.DB, c.Args[1])
	case len(c.Args) == 3 && s.binary != nil:
		return s.binary(c.DB, c.Args[1], c.Args[2])
	case len(c.Args) == 4 && s.ternary != nil:
		return s.ternary(c.DB, c.Args[1], c.Args[2], c.Args[3])
	}
	return s.others(c)
}
