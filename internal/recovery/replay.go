package recovery

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/marrow/marrow/internal/aof"
	"github.com/marrow/marrow/rdb"
	"github.com/marrow/marrow/store"
	"github.com/marrow/marrow/store/command"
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
	noWait   context.Context // has ended, so that no command blocks
	router   router
	forecast forecast
}

func newPlayer(l *Loader, file string, size int64) *player {
	ctx, cancel := context.WithCancel(context.Background())
	cancel()
	return &player{
		Loader: l, file: file, noWait: ctx, views: [store.Databases]*store.DB{l.DB},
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

var (
	errNotAWrite = errors.New("a log never holds this command")
	errLostValue = errors.New("its key's value was skipped")
)

func (p *player) apply(c *logged) error {
	name := c.args[0]
	switch {
	case is(name, "select"):
		return p.use(c.args)
	case is(name, "script"): // Redis 6 logs its cache of scripts, which is no data
		return nil
	case is(name, "debug"), is(name, "config"):
		return errNotAWrite
	case len(p.absent) > 0 && !c.checked && isModular(name) && len(c.args) > 1 && p.absent[c.args[1]]:
		return errLostValue // adding to a new filter would make one that denies most of its items
	}
	p.Commands++
	_, err := command.Do(p.noWait, p.views[p.index], c.args...)
	return err
}

func (p *player) use(args []string) error {
	if len(args) != 2 {
		return errors.New("wrong number of arguments")
	}
	index, err := strconv.Atoi(args[1])
	if err != nil || index < 0 || index >= store.Databases {
		return fmt.Errorf("there is no database %.20s: a store has only 0 to %d", args[1], store.Databases-1)
	}
	if p.index = index; p.views[index] == nil {
		p.views[index], err = p.DB.Select(index)
	}
	return err
}

func (p *player) failed(c *logged, cause error) error {
	return &CommandError{File: p.file, Offset: c.offset, Command: strings.Clone(c.args[0]), Err: cause}
}

// judge returns the error for a command that failed, or nil if it may be skipped.
func (p *player) judge(c *logged, cause error) error {
	name, err := c.args[0], p.failed(c, cause)
	if !p.cannotHold(c) {
		return marked{err, ErrDamaged}
	}
	if !p.opts.SkipUnsupported {
		return unsupported(err)
	}
	if is(name, "function") || len(c.args) == 1 {
		p.skip(fmt.Sprintf("unsupported command %.64q", strings.ToUpper(name)))
		return nil
	}
	p.skip(fmt.Sprintf("unsupported command %.64q at key %.200q of database %d", strings.ToUpper(name), c.args[1], p.index))
	key := c.args[1]
	if isRename(name) {
		key = c.args[2]
	}
	p.absent[strings.Clone(key)] = true
	if isRename(name) || is(name, "restore") || isFilter(name) { // what was there is no longer the value
		_, err := p.views[p.index].Del(key)
		return err
	}
	return nil
}

// cannotHold tells a sound command for a feature that marrow lacks from one that should have worked.
func (p *player) cannotHold(c *logged) bool {
	name := c.args[0]
	switch {
	case c.checked:
		return false // marrow wrote it
	case is(name, "function"), isModular(name):
		return true
	case is(name, "restore"):
		return isForeignPayload(c.args)
	}
	return isRename(name) && len(c.args) == 3 && p.absent[c.args[1]]
}

// isModular reports whether a name is that of a module's command, or of a type that marrow lacks.
func isModular(name string) bool {
	return strings.Contains(name, ".") || slices.Contains(foreignWrites, strings.ToLower(name))
}

// foreignWrites are the writes to vector sets and arrays.
var foreignWrites = []string{
	"vadd", "vrem", "vsetattr",
	"arset", "armset", "ardel", "ardelrange", "arinsert", "arring", "arseek",
}

func isForeignPayload(args []string) bool {
	if len(args) < 4 {
		return false
	}
	_, err := rdb.Restore([]byte(args[3]), nil)
	_, foreign := errors.AsType[*rdb.Unsupported](err)
	return foreign
}

func isFilter(name string) bool {
	module, _, _ := strings.Cut(name, ".")
	return is(module, "bf") || is(module, "cf")
}

func isRename(name string) bool { return is(name, "rename") || is(name, "renamenx") }

func is(name, lower string) bool { return len(name) == len(lower) && strings.EqualFold(name, lower) }
