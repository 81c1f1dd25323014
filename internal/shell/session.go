// Package shell is marrow shell: redis-cli's input and output over a store in this process.
// It adds notes on changes of encoding, and INSPECT. It writes no file but its history.
package shell

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/marrow/marrow/inspect"
	"github.com/marrow/marrow/internal/escape"
	"github.com/marrow/marrow/internal/resp"
	"github.com/marrow/marrow/store"
	"github.com/marrow/marrow/store/command"
	"github.com/marrow/marrow/store/script"
)

// Options says where a session writes, and how.
type Options struct {
	// Out gets the replies, and Err the shell's own remarks.
	Out, Err io.Writer
	// Raw writes bare values to Out, and sends errors and changes of encoding to Err.
	Raw bool
	// Terminal describes Out each time that it matters. It is nil unless Out is a terminal.
	Terminal func() inspect.TextOptions
}

// Session is one user's conversation with a store, on one goroutine.
type Session struct {
	opts   Options
	out    *bufio.Writer
	db     *store.DB
	engine *command.Engine

	// Subscriptions and MONITOR get connections of their own, since only this user can give them anything to hear.
	main, subscriber, monitor link

	inbox   inbox
	changes changes
	onBlock func() // called when the running command has to wait

	attended bool // someone can press Ctrl-C
	ended    bool
}

// New returns a session. The caller closes it, and then the store.
func New(db *store.DB, opts Options) *Session {
	s := &Session{opts: opts, out: bufio.NewWriterSize(opts.Out, 64<<10), db: db}
	s.engine = command.New(db, script.Commands(script.Options{}), command.Extension{
		Groups:   []command.Group{{Name: "server", Specs: refusedSaves()}},
		Around:   s.changes.around,
		Shutdown: func() { s.ended = true },
	})
	s.connect(&s.main)
	return s
}

// Close ends the session's connections.
func (s *Session) Close() {
	s.main.end()
	s.subscriber.end()
	s.monitor.end()
	s.engine.Unpause()
}

func refusedSaves() (specs []command.Spec) {
	refuse := func(*command.Call) command.Reply {
		return command.Errorf("ERR the shell keeps nothing and writes no file: to keep changes, use marrow serve --dir")
	}
	for _, name := range []string{"save", "bgsave", "bgrewriteaof"} {
		specs = append(specs, command.Spec{Name: name, Arity: -1, Flags: command.Admin | command.NoScript, Run: refuse})
	}
	return specs
}

// prompt is redis-cli's, with a name in place of the address.
func (s *Session) prompt() string {
	prompt := "marrow"
	if index := s.main.conn.Selected(); index != 0 {
		prompt += fmt.Sprintf("[%d]", index)
	}
	if s.main.conn.InMulti() {
		prompt += "(TX)"
	}
	return prompt + "> "
}

// split returns a line's words, which own their memory. A comment has none.
func split(line string) ([]string, error) {
	switch line = strings.Trim(line, " \t\r\n"); {
	case strings.HasPrefix(line, "#"):
		return nil, nil
	case strings.Contains(line, "\r"):
		return nil, errors.New(`a carriage return inside the line: end lines with LF or CRLF, and write \r in double quotes`)
	case strings.Contains(line, "\x00"):
		return nil, errors.New(`a zero byte: the input must be text, with \x00 in double quotes`)
	}
	words, err := resp.Words(nil, []byte(line))
	if err != nil {
		return nil, errors.New("a quote is not closed, or has no space after it")
	}
	return words, nil
}

// cutRepeat takes the count from a line such as "3 INCR k".
func cutRepeat(words []string) (times int, args []string) {
	if len(words) > 1 {
		if n, err := strconv.Atoi(words[0]); err == nil && n > 0 {
			return n, words[1:]
		}
	}
	return 1, words
}

// line runs a line, and reports whether all went well. The end of ctx interrupts it.
func (s *Session) line(ctx context.Context, text string) (ok bool) {
	words, err := split(text)
	if err != nil {
		return s.show(ctx, command.Errorf("ERR Invalid argument(s): %v", err))
	}
	if len(words) == 0 {
		return s.show(ctx, command.Reply{})
	}
	times, args := cutRepeat(words)
	for ok = true; times > 0 && ok && !s.ended && ctx.Err() == nil; times-- {
		ok = s.show(ctx, s.run(ctx, args)) && s.canWrite()
	}
	return ok
}

// run returns the zero Reply for a command that has none, or has written its own.
func (s *Session) run(ctx context.Context, args []string) command.Reply {
	name := strings.ToLower(args[0])
	switch name {
	case "quit", "exit":
		s.ended = true
	case "help", "?":
		return s.help(args[1:])
	case "inspect":
		return s.inspect(args[1:])
	case "clear":
		if s.opts.Terminal != nil {
			s.printf("\x1b[H\x1b[2J")
		}
	default:
		return s.send(ctx, name, args)
	}
	return command.Reply{}
}

func (s *Session) inspect(args []string) command.Reply {
	draw := map[string]func(inspect.Picture) string{
		"text": s.drawText, "mermaid": inspect.Picture.Mermaid, "markdown": inspect.Picture.Markdown, "svg": inspect.Picture.SVG,
	}
	if len(args) == 1 {
		args = []string{args[0], "text"}
	}
	if len(args) != 2 || draw[strings.ToLower(args[1])] == nil {
		return command.Errorf("ERR usage: %s", inspectUsage)
	}
	picture, err := inspect.Key(s.selected(), args[0])
	if errors.Is(err, store.ErrNotFound) {
		return command.Errorf("ERR no such key")
	} else if err != nil {
		return command.Fail(err)
	}
	s.printf("%s\n", strings.TrimSuffix(draw[strings.ToLower(args[1])](picture), "\n"))
	return command.Reply{}
}

func (s *Session) drawText(p inspect.Picture) string {
	if s.opts.Terminal == nil {
		return p.String()
	}
	return p.Text(s.opts.Terminal())
}

// selected returns the database that the user is in.
func (s *Session) selected() *store.DB {
	db, _ := s.db.Select(s.main.conn.Selected()) // the connection has checked the index
	return db
}

// show writes a reply and all that it has caused, and reports whether it is free of errors.
func (s *Session) show(ctx context.Context, reply command.Reply) (ok bool) {
	p := printer{ctx: ctx, out: s.out, resp3: s.main.conn.Protocol() == 3, raw: s.opts.Raw, terminal: s.opts.Terminal != nil}
	if s.opts.Raw && reply.IsError() {
		s.remark("(error) %s", reply.Text())
	} else {
		p.reply(reply)
	}
	for _, note := range s.changes.take() {
		if s.opts.Raw {
			s.remark("%s", note)
		} else {
			s.printf("%s\n", note)
		}
	}
	pushes, dropped := s.inbox.take()
	for _, push := range pushes {
		p.reply(push)
	}
	if dropped > 0 {
		s.remark("(%d more messages came too fast to keep)", dropped)
	}
	if s.main.closed && !s.ended {
		s.remark("(the connection was closed; this is a new one)")
		s.connect(&s.main)
	}
	return !hasError(reply)
}

// hasError also looks at the replies that EXEC has gathered.
func hasError(reply command.Reply) bool {
	for item := range reply.All() {
		if item.IsError() {
			return true
		}
	}
	return reply.IsError()
}

// canWrite reports whether all output so far has been taken. A buffer keeps its first error.
func (s *Session) canWrite() bool {
	_, err := s.out.Write(nil)
	return err == nil
}

// printf leaves any error in the buffer, for the next Flush.
func (s *Session) printf(format string, args ...any) { _, _ = fmt.Fprintf(s.out, format, args...) }

// remark writes a line to Err, after all the output so far.
func (s *Session) remark(format string, args ...any) {
	_ = s.out.Flush()
	_, _ = fmt.Fprintln(s.opts.Err, escape.Text(fmt.Sprintf(format, args...)))
}
