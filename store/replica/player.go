package replica

import (
	"errors"
	"fmt"
	"math"
	"strings"

	"github.com/marrow/marrow/internal/bridge"
	"github.com/marrow/marrow/internal/recovery"
	"github.com/marrow/marrow/internal/resp"
	"github.com/marrow/marrow/store"
)

// A player applies one connection's stream, in order, so that readers always see a state that the primary had.
type player struct {
	*session
	router
	parser resp.Parser
	ahead  resp.Lookahead
	views  [store.Databases]*store.DB

	received int64 // the offset at the end of the parser's input
	applied  int64 // and at the end of the last whole command or transaction
	queue    queue

	ackDue, slotsDue bool
}

// The primary has checked its clients' limits, and memory follows the bytes that arrive.
var streamLimits = resp.Limits{Bulk: math.MaxInt32, Request: math.MaxInt64}

func newPlayer(s *session) *player {
	offset := s.status().Offset
	return &player{session: s, received: offset, applied: offset}
}

func (p *player) play() error {
	for {
		n, err := p.conn.in.Read(p.parser.Space())
		if err != nil {
			return err
		}
		p.parser.Fill(n)
		p.received += int64(n)
		err = p.drain()
		p.update(func(progress *progress) { progress.Offset = p.applied })
		if err != nil {
			return err
		}
		p.answer()
	}
}

// drain applies the whole commands that have arrived.
func (p *player) drain() error {
	for {
		args, err := p.parser.Next(&streamLimits)
		if err != nil {
			return stopped(fmt.Errorf("the stream from %s makes no sense after offset %d: %q", p.conn.addr, p.applied, err.Error()))
		}
		if len(args) == 0 {
			return nil
		}
		if err := p.take(args); err != nil {
			return err
		}
		if !p.queue.open {
			p.applied = p.received - int64(p.parser.Buffered())
		}
	}
}

// answer replies to a GETACK. Valkey refuses to move a slot until every replica has answered the one that follows.
func (p *player) answer() {
	if !p.ackDue {
		return
	}
	if p.slotsDue {
		p.vouch(p.applied)
	} else if p.replica.opts.CountInWait {
		p.ackNow.Ring()
	}
	p.wanted.Store(true)
	p.ackDue, p.slotsDue = false, p.slotsDue && p.queue.open
}

var errMisplaced = errors.New("it is out of place")

func (p *player) take(args []string) error {
	if skip, err := p.screen(args); skip {
		return err
	}
	if err := p.vet(args); err != nil {
		return err
	}
	multi, exec := is(args[0], "multi"), is(args[0], "exec")
	switch {
	case multi && p.queue.open, exec && !p.queue.open:
		return p.failed(args, errMisplaced)
	case multi:
		p.queue.open = true
	case exec:
		defer p.queue.reset()
		return p.exec()
	case p.queue.open:
		p.queue.add(args)
	default:
		view, err := p.view()
		if err != nil {
			return err
		}
		if keys := p.ahead.Due(&p.parser, args); keys != nil {
			p.ahead.Fetched(bridge.Prefetch(view, p.selected, keys))
		}
		return p.dispatch(view, args)
	}
	return nil
}

func (p *player) view() (_ *store.DB, err error) {
	if p.views[p.selected] == nil {
		p.views[p.selected], err = p.replica.writer.Select(p.selected)
	}
	return p.views[p.selected], err
}

// transact runs the queue. It holds the whole store so that, if a command fails, nobody sees the ones before it.
func (p *player) transact(tx *store.Tx) (err error) {
	for i, args := range p.queue.commands {
		if tx.Index() != p.selected {
			if tx, err = tx.Select(p.selected); err != nil {
				return err
			}
		}
		if err := p.dispatchIn(tx, args); err != nil {
			if i > 0 {
				p.replica.follower.Halt(tx, err)
			}
			return err
		}
	}
	return nil
}

func (p *player) failed(args []string, cause error) error {
	return stopped(&CommandError{Command: strings.Clone(args[0]), Offset: p.applied, Err: cause})
}

// A queue holds copies of the commands since MULTI.
type queue struct {
	open     bool
	copies   recovery.Copies
	commands [][]string
}

func (q *queue) add(args []string) { q.commands = append(q.commands, q.copies.Keep(args)) }

func (q *queue) reset() {
	const mostKept = 64 << 10
	q.copies.Reset(mostKept)
	if clear(q.commands); cap(q.commands) > mostKept {
		q.commands = nil
	}
	q.open, q.commands = false, q.commands[:0]
}
