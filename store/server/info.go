package server

import (
	"strconv"
	"sync/atomic"

	"github.com/marrow/marrow/store/command"
)

// A flow counts the reads or the writes that moved bytes.
type flow struct{ calls, bytes atomic.Int64 }

func (f *flow) count(bytes int) {
	if bytes > 0 {
		f.calls.Add(1)
		f.bytes.Add(int64(bytes))
	}
}

// traffic is counted by each client, so that they share no cache line.
type traffic struct{ reads, writes flow }

func (t *traffic) counters() [4]*atomic.Int64 {
	return [...]*atomic.Int64{&t.reads.calls, &t.reads.bytes, &t.writes.calls, &t.writes.bytes}
}

func (t *traffic) add(other *traffic) {
	for i, counter := range other.counters() {
		t.counters()[i].Add(counter.Load())
	}
}

type counts struct {
	rejected              atomic.Int64
	overQuery, overOutput atomic.Int64
	departed              traffic // less what had been counted at the last reset
}

func (s *Server) info() []command.InfoSection {
	return []command.InfoSection{
		{Name: "Server", Fields: func(add func(name, value string)) {
			add("tcp_port", s.port())
		}},
		{Name: "Clients", Fields: func(add func(name, value string)) {
			add("maxclients", strconv.FormatInt(s.settings.maxClients.Load(), 10))
		}},
		{Name: "Stats", Reset: s.resetStats, Fields: func(add func(name, value string)) {
			s.mu.Lock()
			defer s.mu.Unlock()
			for _, stat := range s.stats() {
				add(stat.name, strconv.FormatInt(stat.kept.Load()+stat.live, 10))
			}
		}},
	}
}

// A stat is the sum of the server's counter and those of the clients that are connected.
type stat struct {
	name string
	kept *atomic.Int64
	live int64
}

// stats needs the lock, so that no client is counted both ways as it leaves.
func (s *Server) stats() []stat {
	var live traffic
	for c := range s.clients {
		live.add(&c.traffic)
	}
	kept := &s.counts.departed
	return []stat{
		{"rejected_connections", &s.counts.rejected, 0},
		{"total_net_input_bytes", &kept.reads.bytes, live.reads.bytes.Load()},
		{"total_net_output_bytes", &kept.writes.bytes, live.writes.bytes.Load()},
		{"total_reads_processed", &kept.reads.calls, live.reads.calls.Load()},
		{"total_writes_processed", &kept.writes.calls, live.writes.calls.Load()},
		{"client_query_buffer_limit_disconnections", &s.counts.overQuery, 0},
		{"client_output_buffer_limit_disconnections", &s.counts.overOutput, 0},
	}
}

func (s *Server) resetStats() {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, stat := range s.stats() {
		stat.kept.Store(-stat.live)
	}
}
