package recovery

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/marrow/marrow/internal/aof"
	"github.com/marrow/marrow/store"
)

// replay applies a log while another goroutine verifies and parses it.
func (l *Loader) replay(ctx context.Context, name string, r *aof.Reader, size int64) (aof.End, error) {
	empty, full := make(chan *batch, batches), make(chan *batch, batches)
	for range batches {
		empty <- new(batch)
	}
	ctx, stop := context.WithCancel(ctx)
	p := newPlayer(l, name, size)
	var reader errgroup.Group
	reader.Go(func() error { return readAhead(ctx, r, &p.router, empty, full) })

	var err error
	for b := range full {
		if err = p.play(b.commands); err != nil {
			break
		}
		l.Units, l.PlainUnits = l.Units+b.units, l.PlainUnits+b.plainUnits
		empty <- b
	}
	stop()
	p.forecast.finish()
	err = cmp.Or(err, reader.Wait()) // a command that failed lies before any damage
	return r.End(), err
}

// player runs the commands of one file.
type player struct {
	*Loader
	file     string
	index    int
	views    [store.Databases]*store.DB
	router   router
	forecast forecast
}

func newPlayer(l *Loader, file string, size int64) *player {
	return &player{
		Loader: l, file: file, views: [store.Databases]*store.DB{l.DB},
		router: newRouter(l.DB), forecast: forecast{db: l.DB, size: size},
	}
}

func (p *player) play(commands []logged) error {
	if len(commands) > 0 {
		p.forecast.at(commands[0].offset)
	}
	for len(commands) > 0 {
		n := slices.IndexFunc(commands, func(c logged) bool { return c.lane == alone })
		if n < 0 {
			n = len(commands)
		}
		if err := p.playLanes(commands[:n]); err != nil || n == len(commands) {
			return err
		}
		if err := p.apply(&commands[n]); err != nil {
			if err = p.judge(&commands[n], err); err != nil {
				return err
			}
		}
		commands = commands[n+1:]
	}
	return nil
}

func (p *player) apply(c *logged) (err error) {
	if is(c.args[0], "select") {
		if p.index, err = Selected(c.args); err == nil && p.views[p.index] == nil {
			p.views[p.index], err = p.DB.Select(p.index)
		}
		return err
	}
	args := c.args
	if !c.checked {
		if args, err = p.absent.Admit(p.views[p.index], args); err != nil {
			return err
		}
	}
	if !is(c.args[0], "script") {
		p.Commands++
	}
	return Run(p.views[p.index], false, args)
}

func (p *player) failed(c *logged, cause error) error {
	return &CommandError{File: p.file, Offset: c.offset, Command: strings.Clone(c.args[0]), Err: cause}
}

// judge returns the error for a command that failed, or nil if it may be skipped.
func (p *player) judge(c *logged, cause error) error {
	err := p.failed(c, cause)
	if c.checked || !p.absent.Explains(c.args) { // marrow logs only what it can hold
		return marked{err, ErrDamaged}
	}
	if !p.opts.SkipUnsupported {
		return unsupported(err)
	}
	what, err := p.absent.Skip(p.views[p.index], c.args)
	p.skip(what)
	return err
}
