package replica

import (
	"context"
	"errors"
	"strconv"
	"strings"
	"sync/atomic"
	"time"
)

// A probe asks a primary for its INFO. The link's own connection cannot: nothing sent on it is answered.
type probe struct {
	replica *Replica
	turn    chan struct{} // holds a token while the rest is in use
	asked   atomic.Int64  // counts the questions for a mark

	conn   *conn
	closed bool
	last   answer
}

type answer struct {
	mark
	addr     string
	question int64
}

func newProbe(r *Replica) probe { return probe{replica: r, turn: make(chan struct{}, 1)} }

func (p *probe) inTurn(ctx context.Context, fn func() error) error {
	select {
	case p.turn <- struct{}{}:
		defer func() { <-p.turn }()
		return fn()
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (p *probe) close() {
	p.turn <- struct{}{}
	p.hangUp()
	p.closed = true
	<-p.turn
}

func (p *probe) hangUp() {
	if p.conn != nil {
		p.conn.close()
		p.conn = nil
	}
}

// measure returns how far a primary has come, and notes that for the lag.
func (l *link) measure(ctx context.Context, addr string) (m mark, err error) {
	p := &l.probe
	earlier := p.asked.Load()
	err = p.inTurn(ctx, func() error {
		if p.last.question <= earlier || p.last.addr != addr { // or else one that was asked since will do
			if err := p.ask(ctx, addr); err != nil {
				return err
			}
			l.update(func(progress *progress) { progress.newest = p.last.mark })
		}
		m = p.last.mark
		return nil
	})
	return m, err
}

func (p *probe) ask(ctx context.Context, addr string) error {
	question, at := p.asked.Add(1), time.Now()
	text, err := p.info(ctx, addr, "replication")
	if err != nil {
		return err
	}
	id := field(text, "master_replid")
	offset, err := strconv.ParseInt(field(text, "master_repl_offset"), 10, 64)
	if err != nil || !isID(id) {
		return &refusal{"INFO", text}
	}
	p.last = answer{mark{id, offset, at}, addr, question}
	return nil
}

// shuttingDown reports whether a primary is waiting for its replicas before it exits.
func (p *probe) shuttingDown(ctx context.Context, addr string) bool {
	var text string
	_ = p.inTurn(ctx, func() (err error) { // with no answer, it is not known to be
		text, err = p.info(ctx, addr, "server")
		return err
	})
	return field(text, "shutdown_in_milliseconds") != ""
}

func field(info, name string) string {
	_, rest, _ := strings.Cut(info, "\n"+name+":")
	value, _, _ := strings.Cut(rest, "\r")
	return value
}

// info returns a section. A connection that was kept may have died since, and so gets a second try.
func (p *probe) info(ctx context.Context, addr, section string) (text string, err error) {
	if p.closed {
		return "", errors.Join(p.replica.Err(), errDropped)
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(p.replica.life, cancel)()
	if p.conn != nil && p.conn.addr == addr {
		if text, err = p.request(ctx, section); err == nil || ctx.Err() != nil {
			return text, p.explain(ctx, err)
		}
	}
	p.hangUp()
	if p.conn, err = p.replica.dial(ctx, addr, probeBuffer); err == nil {
		text, err = p.request(ctx, section)
	}
	return text, p.explain(ctx, err)
}

func (p *probe) request(ctx context.Context, section string) (string, error) {
	stop := context.AfterFunc(ctx, p.conn.close)
	text, err := p.conn.text("INFO", section)
	if !stop() || err != nil {
		p.hangUp()
	}
	return text, err
}

// explain replaces the error of a connection that was closed from this side.
func (p *probe) explain(ctx context.Context, err error) error {
	switch {
	case err == nil || ctx.Err() == nil:
		return err
	case p.replica.Err() != nil:
		return p.replica.Err()
	}
	return ctx.Err()
}
