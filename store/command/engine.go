package command

import (
	"github.com/marrow/marrow/store"
)

// Engine is a table of commands over one store, with what its connections share:
// settings, statistics and the list of clients. It is safe for concurrent use.
type Engine struct {
	db         *store.DB
	table      *table
	extensions []Extension
	gates      []func(*Call) Reply
	clients    clients
}

// Extension adds to an [Engine]. Every field is optional.
type Extension struct {
	// Groups holds commands, which replace any of the same name.
	Groups   []Group
	Settings []Setting
	Info     []InfoSection
	// Gate is asked before each command that a Conn is given, with no lock held.
	// It may wait. An error reply refuses the command, and the zero Reply lets it run.
	Gate func(*Call) Reply
}

// Setting is a parameter of CONFIG. Its functions are called from any goroutine.
type Setting struct {
	Name  string
	Alias string // an older name
	Get   func() string
	// Set is nil if the setting cannot change. Its error's text ends CONFIG SET's.
	Set func(value string) error
}

// InfoSection adds fields to a section of INFO, such as "Stats", or makes a new one.
type InfoSection struct {
	Name   string
	Fields func(add func(name, value string))
	Reset  func() // for CONFIG RESETSTAT; may be nil
}

// New returns an Engine whose connections start in db's database. It starts no goroutine.
func New(db *store.DB, extensions ...Extension) *Engine {
	e := &Engine{db: db, extensions: extensions}
	groups := builtinGroups()
	for _, x := range extensions {
		groups = append(groups, x.Groups...)
		if x.Gate != nil {
			e.gates = append(e.gates, x.Gate)
		}
	}
	e.table = newTable(groups)
	return e
}

// run is the one path of every command that a Conn, an EXEC or a script runs.
func (e *Engine) run(c *Call) Reply { return c.Spec.Run(c) }
