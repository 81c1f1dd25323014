package bench

import (
	"bufio"
	"bytes"
	"slices"
	"strings"
	"testing"

	"github.com/alicebob/miniredis/v2"
	"github.com/alicebob/miniredis/v2/server"
)

// miniredisSide hands arguments straight to miniredis's dispatcher, with no socket and no parsing
// of RESP. Its time includes finding the command, its locks, and writing the reply to memory.
type miniredisSide struct {
	server  *server.Server
	peer    *server.Peer
	replies bytes.Buffer
	refused bool // a reply was an error
	serial  int
	fixture
}

func newMiniredisSide(tb testing.TB) *miniredisSide {
	m := &miniredisSide{server: miniredis.RunT(tb).Server()}
	m.peer = server.NewPeer(bufio.NewWriter(&m.replies))
	return m
}

func (m *miniredisSide) run(_ commandCase, s step, calls [][]string, w *stopwatch) {
	if !s.timed {
		w = new(stopwatch)
	}
	m.replies.Reset()
	w.start()
	for _, args := range calls {
		m.server.Dispatch(m.peer, args)
	}
	w.stop(len(calls))
	m.peer.Flush()
	m.refused = m.refused || bytes.HasPrefix(m.replies.Bytes(), []byte("-"))
}

// tooSlowForMiniredis holds the keys that it cannot have at the large size. It sorts a sorted set
// for most calls, takes seconds to combine two sets, and searches the pending entries for each one that it adds.
var tooSlowForMiniredis = []string{"zset", "lex", "geo", "set2", "ints2", "stream", "timed"}

// load gives miniredis a case's data, and reports whether it can run the case.
func (m *miniredisSide) load(c commandCase) bool {
	lacks := func(s step) bool { return !m.server.IsRegisteredCommand(strings.ToUpper(s.args[0])) }
	tooSlow := func(word string) bool { return c.scale.shared && slices.Contains(tooSlowForMiniredis, word) }
	if slices.ContainsFunc(c.steps, lacks) || slices.ContainsFunc(c.words, tooSlow) || c.command == "restore" {
		return false
	}
	m.peer, m.refused = server.NewPeer(bufio.NewWriter(&m.replies)), false
	call := func(args []string) { m.run(c, step{}, [][]string{args}, nil) }
	clean, missing := m.prepare(c)
	call(clean)
	for _, word := range missing {
		for args := range c.scale.build(word) {
			call(args)
		}
	}
	return !m.refused
}
