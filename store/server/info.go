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

// add moves another's counts here.
func (t *traffic) add(other *traffic) {
	for i, counter := range other.counters() {
		t.counters()[i].Add(counter.Swap(0))
	}
}

type counts struct {
	rejected              atomic.Int64
	overQuery, overOutput atomic.Int64
	traffic               traffic
}

func (s *Server) info() []command.InfoSection {
	return []command.InfoSection{
		{Name: "Server", Fields: func(add func(name, value string)) {
			_, port := s.hostPort()
			add("tcp_port", port)
		}},
		{Name: "Clients", Fields: func(add func(name, value string)) {
			add("maxclients", strconv.FormatInt(s.settings.maxClients.Load(), 10))
		}},
		{Name: "Stats", Fields: func(add func(name, value string)) {
			for _, stat := range s.stats() {
				add(stat.name, strconv.FormatInt(stat.Load(), 10))
			}
		}, Reset: func() {
			for _, stat := range s.stats() {
				stat.Store(0)
			}
		}},
	}
}

type stat struct {
	name string
	*atomic.Int64
}

// stats gathers the clients' counts, and returns the totals.
func (s *Server) stats() []stat {
	s.mu.Lock()
	defer s.mu.Unlock()
	total := &s.counts.traffic
	for c := range s.clients {
		total.add(&c.traffic)
	}
	return []stat{
		{"rejected_connections", &s.counts.rejected},
		{"total_net_input_bytes", &total.reads.bytes},
		{"total_net_output_bytes", &total.writes.bytes},
		{"total_reads_processed", &total.reads.calls},
		{"total_writes_processed", &total.writes.calls},
		{"client_query_buffer_limit_disconnections", &s.counts.overQuery},
		{"client_output_buffer_limit_disconnections", &s.counts.overOutput},
	}
}
