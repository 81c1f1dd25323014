package replica

import (
	"cmp"
	"context"
)

// A line keeps a connection to one server. It has a goroutine, so that a slow server holds up no other.
type line struct {
	survey *survey
	addr   string
	life   context.Context
	end    context.CancelFunc
	jobs   chan func(*line)
	used   bool // in this round
	conn   *conn
}

func (s *survey) line(addr string) *line {
	l := s.lines[addr]
	if l == nil {
		l = &line{survey: s, addr: addr, jobs: make(chan func(*line), 1)}
		l.life, l.end = context.WithCancel(s.replica.life)
		s.lines[addr] = l
		s.replica.workers.Go(l.run)
	}
	l.used = true
	return l
}

// put replaces any job that has not begun, since its round is over.
func (l *line) put(job func(*line)) {
	select {
	case <-l.jobs:
	default:
	}
	l.jobs <- job
}

func (l *line) run() {
	for {
		select {
		case job := <-l.jobs:
			job(l)
		case <-l.life.Done():
			if l.conn != nil {
				l.conn.close()
			}
			return
		}
	}
}

// use gives a connection that was kept, and may have died since, a second try.
func (l *line) use(ask func(*conn) error) (err error) {
	if l.conn != nil && l.try(ask) == nil {
		return nil
	}
	if l.conn, err = l.survey.replica.dialAs(l.life, l.addr, probeBuffer, l.survey.login); err != nil {
		return err
	}
	l.conn.readTimeout = cmp.Or(l.conn.readTimeout, l.survey.replica.timing.silence)
	return l.try(ask)
}

func (l *line) try(ask func(*conn) error) error {
	defer context.AfterFunc(l.life, l.conn.close)()
	err := ask(l.conn)
	if err != nil {
		l.conn.close()
		l.conn = nil
	}
	return err
}
