package bench

import (
	"context"
	"fmt"
	"strconv"
	"testing"
	"time"

	"github.com/marrow/marrow/store"
	"github.com/marrow/marrow/store/command"
	"github.com/marrow/marrow/store/script"
)

func openStore(tb testing.TB) *store.DB { return openStoreWith(tb, store.Options{}) }

func openStoreWith(tb testing.TB, opts store.Options) *store.DB {
	db := must(store.Open(opts))
	tb.Cleanup(func() { check(db.Close()) })
	return db
}

// marrowSide runs cases in this process. It is its own Conn's transport.
type marrowSide struct {
	session
	conn    *command.Conn
	replies [largestBatch]command.Reply
	bound   [largestBatch]binding
	wire    []byte // the last reply, or push, in RESP2
	serial  int
}

func newMarrowSide(tb testing.TB, opts store.Options) *marrowSide {
	m := &marrowSide{session: session{DB: openStoreWith(tb, opts)}}
	m.conn = command.New(m.DB, script.Commands(script.Options{})).Attach(m, nil)
	m.subscription = must(m.Subscribe())
	tb.Cleanup(m.conn.Close)
	return m
}

func (m *marrowSide) Push(message command.Reply, _ int) { m.wire = message.AppendRESP(m.wire[:0], 2) }
func (*marrowSide) Block(func()) (resume func())        { return func() {} }
func (*marrowSide) Close(bool)                          {}
func (*marrowSide) Describe() command.Peer              { return command.Peer{} }

func (m *marrowSide) ask(args ...string) command.Reply {
	reply, err := m.conn.Do(context.Background(), args...)
	blame(args, err)
	return reply
}

func blame(args []string, err error) {
	if err != nil {
		panic(fmt.Errorf("marrow: %.40q: %w", args[:min(len(args), 8)], err))
	}
}

// payload returns the arguments that load a key's value into another key.
func (m *marrowSide) payload(key string) []string {
	scan, ok := map[string]func(string, int64) (store.ScanDump, error){"bloom": m.BFScanDump, "cuckoo": m.CFScanDump}[key]
	if !ok {
		return []string{must(m.Dump(key))}
	}
	chunk := must(scan(key, 0))
	return []string{strconv.FormatInt(chunk.Iter, 10), chunk.Data}
}

// text runs a step as text: through command.Do if it is timed and can be, and else on the Conn.
func (m *marrowSide) text(c commandCase, s step, calls [][]string, w *stopwatch) {
	if !s.timed {
		for _, args := range calls {
			m.replies[0] = m.ask(args...)
		}
		return
	}
	onConn := c.needsConn()
	w.start()
	m.timedText(calls, onConn)
	w.stop(len(calls))

	start := time.Now()
	for _, reply := range m.replies[:len(calls)] {
		if reply.Kind() != command.KindNone {
			m.wire = reply.AppendRESP(m.wire[:0], 2)
		}
	}
	w.encoding += time.Since(start) - clockCost()
}

//go:noinline
func (m *marrowSide) timedText(calls [][]string, onConn bool) {
	ctx := context.Background()
	for i, args := range calls {
		var err error
		if onConn {
			m.replies[i], err = m.conn.Do(ctx, args...)
		} else {
			m.replies[i], err = command.Do(ctx, m.DB, args...)
		}
		if err != nil {
			blame(args, err)
		}
	}
}

// typed runs a timed step through its binding. So it does all that changes a connection's state.
func (m *marrowSide) typed(c commandCase, s step, calls [][]string, w *stopwatch) {
	bind := bindings[commandName(s.args)]
	switch {
	case !s.timed && !c.needsConn():
		m.text(c, s, calls, w)
		return
	case !s.timed && c.command == "exec": // its binding holds the whole transaction
		return
	case !s.timed:
		w = new(stopwatch)
	}
	for i, args := range calls {
		m.bound[i] = bind(&m.session, args)
	}
	w.start()
	m.timedTyped(calls)
	w.stop(len(calls))
}

//go:noinline
func (m *marrowSide) timedTyped(calls [][]string) {
	for i, args := range calls {
		if err := m.bound[i].call(); err != nil {
			blame(args, err)
		}
	}
}

// forget lets go of the last results, which may be large.
func (m *marrowSide) forget() {
	clear(m.replies[:])
	clear(m.bound[:])
}
