package server

import (
	"strings"

	"github.com/marrow/marrow/store/command"
)

var shutdownSpec = command.Spec{
	Name:  "shutdown",
	Arity: -1,
	Flags: command.Admin | command.NoScript | command.Loading | command.Stale | command.NoMulti | command.AllowBusy,
	Run:   shutdown,
}

// shutdown has no reply when it succeeds: clients take the closing of their connection for that.
func shutdown(call *command.Call) command.Reply {
	given := map[string]bool{}
	for _, arg := range call.Args[1:] {
		switch option := strings.ToLower(arg); option {
		case "save", "nosave", "now", "force", "abort":
			given[option] = true
		default:
			return command.Errorf("ERR syntax error")
		}
	}
	c, _ := call.Context.Value(clientKey{}).(*client)
	switch {
	case given["save"] && given["nosave"] || given["abort"] && len(given) > 1:
		return command.Errorf("ERR syntax error")
	case given["abort"]:
		return command.Errorf("ERR No shutdown in progress.")
	case c == nil || c.server.onShutdown == nil:
		return command.Errorf("ERR SHUTDOWN is not enabled: this server is part of another program")
	}
	c.flush()
	c.Close(true)
	go c.server.onShutdown()
	return command.Reply{}
}
