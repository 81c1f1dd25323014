package command_test

import (
	"context"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/marrow/marrow/store"
	"github.com/marrow/marrow/store/command"
)

// A site is a store with an Engine, which last as long as the test.
type site struct {
	*store.DB
	tb     testing.TB
	engine *command.Engine
}

func newSite(tb testing.TB, opts store.Options, extensions ...command.Extension) site {
	db, err := store.Open(opts)
	require.NoError(tb, err)
	tb.Cleanup(func() { _ = db.Close() })
	return site{db, tb, command.New(db, extensions...)}
}

// A visitor is a Conn that takes commands as lines of words, and shows replies as [command.Reply.String] does.
type visitor struct {
	*command.Conn
	tb testing.TB
	id string
}

// visit connects, and runs some commands that must succeed.
func (s site) visit(lines ...string) visitor {
	v := visitor{Conn: s.engine.Conn(), tb: s.tb}
	s.tb.Cleanup(v.Close)
	v.id = v.say("CLIENT ID")
	v.must(lines...)
	return v
}

func (v visitor) say(line string) string {
	return v.Pipeline(context.Background(), strings.Fields(line)).String()
}

func (v visitor) must(lines ...string) {
	v.tb.Helper()
	for _, line := range lines {
		require.NotContains(v.tb, v.say(line), "(error)", line)
	}
}

// expect takes commands and their replies in turn.
func (v visitor) expect(linesAndReplies ...string) {
	v.tb.Helper()
	for i := 0; i < len(linesAndReplies); i += 2 {
		assert.Equal(v.tb, linesAndReplies[i+1], v.say(linesAndReplies[i]), linesAndReplies[i])
	}
}

// start runs a command that may wait.
func (v visitor) start(line string) <-chan string {
	reply := make(chan string, 1)
	go func() { reply <- v.say(line) }()
	return reply
}

// pushes returns those that are waiting.
func (v visitor) pushes() (all []string) {
	ended, cancel := context.WithCancel(context.Background())
	cancel()
	for {
		push, err := v.Receive(ended)
		if err != nil {
			return all
		}
		all = append(all, push.String())
	}
}

func (v visitor) heard(want ...string) {
	v.tb.Helper()
	assert.Equal(v.tb, want, v.pushes())
}
