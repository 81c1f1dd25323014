package command

import (
	"fmt"
	"slices"
	"time"

	"github.com/marrow/marrow/internal/resp"
)

var monitorCommands = []Spec{
	{Name: "monitor", Arity: 1, Flags: Admin | NoScript | anyState | Stateful, Run: monitor},
}

func monitor(c *Call) Reply {
	conn := c.conn
	switch {
	case c.InTx:
		return Errorf("ERR MONITOR isn't allowed for DENY BLOCKING client")
	case conn.monitor:
		return Reply{}
	}
	conn.edit(func(p *profile) { p.monitor = true })
	c.engine.clients.editMonitors(func(all []*Conn) []*Conn { return append(all, conn) })
	return OK()
}

func (c *Conn) stopMonitoring() {
	if c.monitor {
		c.edit(func(p *profile) { p.monitor = false })
		c.engine.clients.editMonitors(func(all []*Conn) []*Conn {
			return slices.DeleteFunc(all, func(other *Conn) bool { return other == c })
		})
	}
}

func (cs *clients) editMonitors(edit func([]*Conn) []*Conn) {
	cs.mu.Lock()
	defer cs.mu.Unlock()
	cs.monitors.edit(edit)
}

// report shows a command to the monitors. Those of administrators may hold secrets, and are left out.
func (c *Conn) report(call *Call) {
	monitors := c.engine.clients.monitors.all()
	if len(monitors) == 0 || call.Spec.Flags&Admin != 0 {
		return
	}
	source, now := "lua", time.Now().UnixMicro()
	if !call.inScript() {
		source = c.transport.Describe().Addr
	}
	line := fmt.Appendf(nil, "%d.%06d [%d %s]", now/1e6, now%1e6, call.DB.Index(), source)
	for _, arg := range redact(call.Spec, call.Args) {
		line = resp.AppendQuoted(append(line, ' '), arg)
	}
	message := Status(string(line))
	for _, m := range monitors {
		m.push(message)
	}
}
