package replica

import (
	"errors"
	"net"
	"strconv"
	"time"

	"github.com/marrow/marrow/store/command"
)

// Commands returns the extension that describes the link in ROLE, INFO and CONFIG GET, and refuses a write as
// soon as it is sent, as Redis does. Without it the store is just as read-only, and as safe from promotion.
func (r *Replica) Commands() command.Extension {
	const always = command.Loading | command.Stale | command.Fast
	accept := func(*command.Call) command.Reply { return command.OK() }
	return command.Extension{
		Groups: []command.Group{
			{Name: "server", Specs: []command.Spec{{Name: "role", Arity: 1, Flags: always | command.NoScript | command.Dangerous, Run: r.role}}},
			{Name: "cluster", Specs: []command.Spec{{Name: "readonly", Arity: 1, Flags: always, Run: accept}}},
		},
		Settings: []command.Setting{
			{Name: "replicaof", Alias: "slaveof", Get: r.replicaOf},
			{Name: "replica-priority", Alias: "slave-priority", Get: func() string { return "0" }},
			{Name: "replica-read-only", Alias: "slave-read-only", Get: func() string { return "yes" }},
		},
		Info: []command.InfoSection{{Name: "Replication", Fields: r.info}},
		Gate: r.gate,
	}
}

func (r *Replica) gate(c *command.Call) command.Reply {
	switch flags := c.Spec.Flags; {
	case flags&command.Write != 0:
		return command.Fail(ErrReadOnly)
	case flags&command.Stale == 0 && !r.opts.ServeStale:
		select {
		case <-r.Done():
			if err := r.Err(); errors.Is(err, ErrStopped) {
				return command.Errorf("MASTERDOWN %v", err)
			}
		default:
		}
	}
	return command.Reply{}
}

// hostAndPort gives a socket's path as a host with port 0.
func (s *Status) hostAndPort() (string, int64) {
	host, port, err := net.SplitHostPort(s.Addr)
	if err != nil {
		return s.Addr, 0
	}
	number, _ := strconv.ParseInt(port, 10, 64)
	return host, number
}

func (r *Replica) replicaOf() string {
	s := r.Status()
	host, port := s.hostAndPort()
	return host + " " + strconv.FormatInt(port, 10)
}

var roleStates = map[State]string{Connecting: "connect", Syncing: "sync", Streaming: "connected", Stopped: "none"}

func (r *Replica) role(*command.Call) command.Reply {
	s := r.Status()
	host, port := s.hostAndPort()
	return command.Array(command.Bulk("slave"), command.Bulk(host), command.Int(port), command.Bulk(roleStates[s.State]), command.Int(s.Offset))
}

func (r *Replica) info(add func(name, value string)) {
	s := r.Status()
	number := func(name string, n int64) { add(name, strconv.FormatInt(n, 10)) }
	text := func(name, value string) { // it may come from the network, and must stay on its line
		quoted := strconv.QuoteToASCII(value)
		add(name, quoted[1:len(quoted)-1])
	}
	host, port := s.hostAndPort()
	silent := int64(time.Since(s.LastHeard) / time.Second)
	text("master_host", host)
	number("master_port", port)
	if s.State == Streaming {
		add("master_link_status", "up")
		number("master_last_io_seconds_ago", silent)
	} else {
		add("master_link_status", "down")
		number("master_last_io_seconds_ago", -1)
		number("master_link_down_since_seconds", int64(s.Lag/time.Second))
	}
	syncing := "0"
	if s.State == Syncing {
		syncing = "1"
	}
	add("master_sync_in_progress", syncing)
	if s.ID != "" {
		add("master_replid", s.ID)
	}
	for _, name := range []string{"slave_read_repl_offset", "slave_repl_offset", "master_repl_offset"} {
		number(name, s.Offset)
	}
	add("marrow_link_state", string(s.State))
	number("marrow_lag_milliseconds", s.Lag.Milliseconds())
	number("marrow_behind_bytes", s.Behind)
	number("marrow_full_syncs", s.FullSyncs)
	number("marrow_partial_syncs", s.PartialSyncs)
	number("marrow_skipped", s.Skipped)
	if s.LastError != nil {
		text("marrow_last_error", s.LastError.Error())
	}
}
