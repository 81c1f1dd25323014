package difftest

import (
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/marrow/marrow/object"
)

const (
	// EventClasses is the notify-keyspace-events setting of both servers.
	EventClasses = "EAnoc"
	// EventPattern matches the channels whose messages are compared.
	EventPattern = "__keyevent@*"
)

// A Server is one connection to the server under test.
type Server interface {
	// Do runs a command with the clock at now, and times it out if it blocks.
	// It returns the bytes that a client would receive, and the keyspace events.
	Do(now time.Time, args []string) (reply []byte, events []Event)
	Close()
}

// An Opener returns a connection to a new, empty server.
type Opener func(Setup) Server

// An Event is a message on a channel that [EventPattern] matches.
type Event struct{ Channel, Key string }

func (e Event) String() string {
	return fmt.Sprintf("%s %q", strings.TrimPrefix(e.Channel, "__keyevent@"), e.Key)
}

// A Setup is how both servers are configured for an episode.
type Setup struct {
	Protocol int
	Tiny     bool // a few items are enough to change an encoding
}

// Encodings returns the thresholds.
func (s Setup) Encodings() object.Config {
	c := object.DefaultConfig()
	if s.Tiny {
		c.HashMaxListpackEntries, c.HashMaxListpackValue = 4, 8
		c.SetMaxIntsetEntries, c.SetMaxListpackEntries, c.SetMaxListpackValue = 5, 4, 8
		c.ZSetMaxListpackEntries, c.ZSetMaxListpackValue = 4, 8
		c.ListMaxListpackSize, c.ListCompressDepth = 4, 1
		c.StreamNodeMaxEntries, c.StreamNodeMaxBytes = 3, 200
		c.HLLSparseMaxBytes = 40
	}
	return c
}

func (s Setup) configSet() []string {
	c := s.Encodings()
	args := []string{"CONFIG", "SET", "notify-keyspace-events", EventClasses}
	for name, n := range map[string]int{
		"hash-max-listpack-entries": c.HashMaxListpackEntries,
		"hash-max-listpack-value":   c.HashMaxListpackValue,
		"set-max-intset-entries":    c.SetMaxIntsetEntries,
		"set-max-listpack-entries":  c.SetMaxListpackEntries,
		"set-max-listpack-value":    c.SetMaxListpackValue,
		"zset-max-listpack-entries": c.ZSetMaxListpackEntries,
		"zset-max-listpack-value":   c.ZSetMaxListpackValue,
		"list-max-listpack-size":    c.ListMaxListpackSize,
		"list-compress-depth":       c.ListCompressDepth,
		"stream-node-max-entries":   c.StreamNodeMaxEntries,
		"stream-node-max-bytes":     c.StreamNodeMaxBytes,
		"hll-sparse-max-bytes":      c.HLLSparseMaxBytes,
	} {
		args = append(args, name, strconv.Itoa(n))
	}
	return args
}

func (s Setup) String() string {
	if s.Tiny {
		return fmt.Sprintf("RESP%d, tiny thresholds", s.Protocol)
	}
	return fmt.Sprintf("RESP%d, default thresholds", s.Protocol)
}
