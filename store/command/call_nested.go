package command

import "github.com/marrow/marrow/store"

// What a command needs to run others, as a script does.

// Within returns a Call for running other commands inside a transaction that this one has opened, as a script does.
func (c *Call) Within(tx *store.Tx) Call {
	return Call{Context: c.Context, DB: (*store.DB)(tx), InTx: true, engine: c.engine, conn: c.conn}
}

// Find returns the command that args call for. If they cannot run, it returns an
// error reply too; the Spec is then nil if there is no such command.
func (c *Call) Find(args []string) (*Spec, Reply) { return c.engine.table.find(args) }

// Run runs a command from [Call.Find] on a Call from [Call.Within]. A SELECT changes only that Call.
func (c *Call) Run(spec *Spec, args []string) Reply {
	c.Spec, c.Args = spec, args
	return c.engine.run(c)
}

// Reject counts a command that is refused before it runs, and returns the error reply. The Spec may be nil.
func (c *Call) Reject(spec *Spec, reply Reply) Reply {
	stats := &c.engine.stats
	if spec != nil {
		stats.recordOf(c.conn.id, spec).rejected.Add(1)
	}
	stats.errors.add(reply.text)
	return reply
}

// Scriptable reports whether a script may run a command.
func (c *Call) Scriptable(spec *Spec) bool {
	return spec.Flags&NoScript == 0 || spec.Name == "debug" && c.engine.scriptsMayDebug.Load()
}

// Durable reports whether what the call writes will outlive the process. A script
// that is stopped halfway would then be found half done after a restart.
func (c *Call) Durable() bool {
	return c.conn != nil && c.engine.hasFiles() && !c.engine.abandoned.Load()
}

// Relayed returns an error reply with new words, for a command that passes on the error of one that
// it ran, as a script does. The cause stays, and the statistics do not count the error twice.
func (r Reply) Relayed(text string) Reply {
	if !r.IsError() {
		r.n = 0 // it has no cause
	}
	return Reply{&relayed, r.n, oneLine(text)}
}

var relayed = form{kind: KindError}

// isRelayed reports whether an error reply came from [Reply.Relayed].
func (r Reply) isRelayed() bool { return r.form == &relayed }

// inScript reports whether a script made this call.
func (c *Call) inScript() bool { return c != &c.conn.call && c != &c.conn.queuedCall }
