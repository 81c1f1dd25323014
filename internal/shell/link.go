package shell

import (
	"context"
	"errors"
	"slices"
	"strings"
	"sync"

	"github.com/marrow/marrow/internal/num"
	"github.com/marrow/marrow/store"
	"github.com/marrow/marrow/store/command"
)

var errEndless = errors.New("it would wait for ever, as nothing else can write to this store")

// A link is a connection, and its [command.Transport].
type link struct {
	session *Session
	conn    *command.Conn // nil until it is needed
	closed  bool
}

// connect opens a link, unless it is open.
func (s *Session) connect(l *link) *command.Conn {
	if l.conn == nil || l.closed {
		l.end()
		l.session, l.closed = s, false
		l.conn = s.engine.Attach(l, nil)
	}
	return l.conn
}

func (l *link) end() {
	if l.conn != nil {
		l.conn.Close()
		l.conn = nil
	}
}

func (l *link) Push(message command.Reply, _ int) { l.session.inbox.add(message) }

func (l *link) Block(func()) (resume func()) {
	l.session.onBlock()
	return func() {}
}

// Close comes from CLIENT KILL or SHUTDOWN, and so on the session's goroutine.
func (l *link) Close(bool) { l.closed = true }

func (*link) Describe() command.Peer { return command.Peer{Addr: "shell:0", LocalAddr: "shell:0"} }

// send runs a command on the connection that suits it.
func (s *Session) send(ctx context.Context, name string, args []string) command.Reply {
	to := &s.main
	switch {
	case name == "reset" && len(args) == 1:
		s.subscriber.end()
		s.monitor.end()
	case to.conn.InMulti() || to.conn.AwaitsPushes():
	case name == "client" && len(args) == 2 && strings.EqualFold(args[1], "unpause"):
		s.engine.Unpause() // or CLIENT PAUSE ALL would hold this up too, and lock the only user out
	case name == "monitor" && len(args) == 2 && strings.EqualFold(args[1], "off"):
		s.monitor.end()
		return command.OK()
	case name == "monitor":
		s.explainListening(&s.monitor, "MONITOR OFF")
		to = &s.monitor
	case strings.HasSuffix(name, "unsubscribe"):
		to = &s.subscriber
	case name == "subscribe" || name == "psubscribe" || name == "ssubscribe":
		s.explainListening(&s.subscriber, strings.ToUpper(strings.TrimSuffix(name, "subscribe"))+"UNSUBSCRIBE")
		to = &s.subscriber
	}
	return s.await(ctx, s.connect(to), name, args)
}

func (s *Session) explainListening(l *link, stop string) {
	if s.attended && l.conn == nil {
		s.remark("(go on typing: messages are shown after each line, until %s)", stop)
	}
}

func (s *Session) await(ctx context.Context, conn *command.Conn, name string, args []string) command.Reply {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	s.onBlock = func() {
		if s.attended {
			s.remark("(waiting, though nothing else can write to this store; Ctrl-C gives up)")
		} else if waitsForEver(name, args) {
			cancel(errEndless)
		}
	}
	reply, _ := conn.Do(ctx, args...) // an error is in the reply too
	switch {
	case ctx.Err() == nil || !reply.IsError():
		return reply
	case errors.Is(context.Cause(ctx), errEndless):
		return command.Errorf("ERR %v", errEndless)
	case strings.HasPrefix(name, "eval"):
		return command.Errorf("ERR interrupted; any writes that the script had made stay")
	}
	return command.Errorf("ERR interrupted")
}

// waitsForEver reports whether a command that has to wait has a timeout of zero.
func waitsForEver(name string, args []string) bool {
	timeout := len(args) - 1
	switch name {
	case "blmpop", "bzmpop":
		timeout = 1
	case "xread", "xreadgroup":
		options := 1
		if name == "xreadgroup" && strings.EqualFold(args[1], "group") {
			options = 4 // the group or the consumer may be called "block"
		}
		timeout = min(timeout, options+1+slices.IndexFunc(args[options:], func(arg string) bool { return strings.EqualFold(arg, "block") }))
	case "blpop", "brpop", "blmove", "brpoplpush", "bzpopmin", "bzpopmax", "wait", "waitaof":
	default:
		return false
	}
	seconds, ok := num.ParseScore(args[timeout])
	return ok && seconds == 0
}

// inbox keeps pushes until they can be shown. A sweep may add to it at any time.
type inbox struct {
	mu      sync.Mutex
	pushes  []command.Reply
	bytes   int64
	dropped int
}

func (in *inbox) add(push command.Reply) {
	const overhead = 64
	in.mu.Lock()
	defer in.mu.Unlock()
	if in.bytes > store.DefaultBacklog {
		in.dropped++
		return
	}
	in.pushes, in.bytes = append(in.pushes, push), in.bytes+push.Size()+overhead
}

func (in *inbox) take() (pushes []command.Reply, dropped int) {
	in.mu.Lock()
	defer in.mu.Unlock()
	pushes, dropped = in.pushes, in.dropped
	in.pushes, in.bytes, in.dropped = nil, 0, 0
	return pushes, dropped
}
