package recovery

import (
	"context"
	"errors"
	"io"

	"github.com/marrow/marrow/internal/aof"
)

// A batch is whole units, copied out of a reader so that it can go on while they are applied.
type batch struct {
	copies   Copies
	commands []logged

	units, plainUnits int64
}

type logged struct {
	args    []string
	offset  int64 // of its unit
	checked bool
	lane    int8 // see [router]
}

const (
	batchText     = 256 << 10
	batchCommands = 4096
	batches       = 4
)

// fill reports io.EOF along with the last units.
func (b *batch) fill(r *aof.Reader, lanes *router) error {
	b.copies.Reset(8 * batchText)
	clear(b.commands)
	if cap(b.commands) > 8*batchCommands {
		b.commands = nil
	}
	b.commands, b.units, b.plainUnits = b.commands[:0], 0, 0
	for len(b.copies.text) < batchText && len(b.commands) < batchCommands {
		unit, err := r.Next()
		if err != nil {
			return err
		}
		if b.units++; !unit.Checked {
			b.plainUnits++
		}
		for _, args := range unit.Commands {
			b.commands = append(b.commands, logged{b.copies.Keep(args), unit.Offset, unit.Checked, lanes.route(args)})
		}
	}
	return nil
}

// readAhead verifies and parses a log into batches, until its end or an error. It closes full.
func readAhead(ctx context.Context, r *aof.Reader, lanes *router, empty <-chan *batch, full chan<- *batch) error {
	defer close(full)
	for {
		select {
		case <-ctx.Done():
			return ctx.Err()
		case b := <-empty:
			err := b.fill(r, lanes)
			full <- b // it has room for them all
			if errors.Is(err, io.EOF) {
				return nil
			} else if err != nil {
				return fromLog(err)
			}
		}
	}
}
