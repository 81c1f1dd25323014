package replica

import (
	"context"
	"errors"
	"os"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/marrow/marrow/internal/bell"
)

// A session is one connection of a link.
type session struct {
	*link
	conn   *conn
	hangUp context.CancelCauseFunc

	ackNow bell.Bell
	// vouched is an offset that may be acknowledged in full. It rises from 0
	// only where the primary would otherwise stall: see [session.watch] and [player.answer].
	vouched atomic.Int64
	wanted  atomic.Bool // the primary has asked for an acknowledgement
}

// beat is how often a primary hears from a replica.
const beat = time.Second

func newSession(l *link, c *conn, hangUp context.CancelCauseFunc) *session {
	s := &session{link: l, conn: c, hangUp: hangUp, ackNow: bell.New()}
	c.heard = func() { l.update(func(p *progress) { p.LastHeard = time.Now() }) }
	return s
}

func (s *session) run(ctx context.Context) error {
	var helpers sync.WaitGroup
	ctx, end := context.WithCancel(ctx)
	defer helpers.Wait()
	defer end()
	helpers.Go(func() {
		<-ctx.Done()
		s.conn.close()
	})
	from, full, err := s.handshake()
	if err != nil {
		return err
	}
	helpers.Go(func() { s.acknowledge(ctx) })
	if full {
		if err := s.fullSync(from); err != nil {
			return err
		}
		s.ackNow.Ring()
	}
	helpers.Go(func() { s.watch(ctx) })
	return newPlayer(s).play()
}

// handshake returns where the stream will start, and whether a full copy comes first.
func (s *session) handshake() (from mark, full bool, err error) {
	c, had := s.conn, s.status()
	if s.shard == nil {
		if err := c.checkMode(); err != nil {
			return mark{}, false, err
		}
	}
	if _, err := c.call("REPLCONF", "listening-port", strconv.Itoa(s.replica.opts.AnnouncePort), "capa", "eof", "capa", "psync2"); err != nil {
		return mark{}, false, err
	}
	if err := s.negotiate(); err != nil {
		return mark{}, false, err
	}
	request := []string{"PSYNC", "?", "-1"}
	if had.ID != "" {
		request = []string{"PSYNC", had.ID, strconv.FormatInt(had.Offset+1, 10)}
	}
	c.readTimeout, from.at = s.replica.timing.silence, time.Now()
	reply, err := c.call(request...)
	if err != nil {
		return mark{}, false, err
	}
	switch words := strings.Fields(reply); {
	case len(words) == 3 && words[0] == "FULLRESYNC" && isID(words[1]):
		if offset, err := strconv.ParseUint(words[2], 10, 62); err == nil {
			s.update(func(p *progress) { p.State = Syncing })
			return mark{words[1], int64(offset), from.at}, true, nil
		}
	case len(words) == 2 && words[0] == "CONTINUE" && isID(words[1]) && had.ID != "":
		s.update(func(p *progress) { p.State, p.ID, p.PartialSyncs = Streaming, words[1], p.PartialSyncs+1 })
		return from, false, nil
	}
	return mark{}, false, &refusal{"PSYNC", reply}
}

const idSize = 40

func isID(s string) bool { return len(s) == idSize && strings.Trim(s, "0123456789abcdef") == "" }

// acknowledge tells the primary of the link's offset, or during a load only that it is alive. A primary without
// a disk starts its stream at the first acknowledgement that finds it ready, so the first few come sooner.
func (s *session) acknowledge(ctx context.Context) {
	for early := beat / 128; ; {
		var err error
		pause := beat
		if status := s.status(); status.State == Streaming {
			err = s.conn.send("REPLCONF", "ACK", strconv.FormatInt(s.claim(status.Offset), 10))
			pause, early = early, min(2*early, beat)
		} else {
			err = s.conn.write([]byte("\n"))
		}
		if errors.Is(err, os.ErrDeadlineExceeded) { // the reader meets any other failure, after what has arrived
			s.hangUp(err)
		}
		select {
		case <-ctx.Done():
			return
		case <-s.ackNow:
		case <-time.After(pause):
		}
	}
}

// claim returns the offset to acknowledge, of which 0 only keeps the link alive. FAILOVER hands over to the first
// replica that claims all of the stream, so one byte is kept back. WAIT does not miss it, since a GETACK follows the write.
func (s *session) claim(applied int64) int64 {
	claimed := min(applied, s.vouched.Load())
	if s.replica.opts.CountInWait {
		return max(claimed, applied-1)
	}
	return claimed
}

// vouch lets acknowledgements go up to an offset, and sends one.
func (s *session) vouch(offset int64) {
	if offset > s.vouched.Load() {
		s.vouched.Store(offset)
	}
	s.ackNow.Ring()
}

// watch measures the lag. It also lets a primary go that is shutting down, and would wait ten seconds for our offset.
func (s *session) watch(ctx context.Context) {
	ticker := time.NewTicker(beat)
	defer ticker.Stop()
	for leaving := false; ; {
		m, err := s.measure(ctx, s.conn.addr)
		if r, ok := errors.AsType[*refusal](err); ok && strings.HasPrefix(r.reply, "NOPERM ") {
			return // asking on would flood its ACL log
		}
		if err == nil && (s.wanted.Swap(false) || leaving) {
			if leaving = s.probe.shuttingDown(ctx, s.conn.addr); leaving {
				s.vouch(m.offset)
			}
		}
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
		}
	}
}
