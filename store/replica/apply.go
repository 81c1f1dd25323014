package replica

import (
	"errors"
	"fmt"
	"slices"

	"github.com/marrow/marrow/internal/recovery"
	"github.com/marrow/marrow/store"
)

// apply runs one command, or skips it if it may. With inTx the view stands for a transaction.
func (p *player) apply(view *store.DB, inTx bool, args []string) error {
	err := p.perform(view, inTx, args)
	switch {
	case err == nil:
		return nil
	case !p.absent.Explains(args):
	case !p.replica.opts.SkipUnsupported:
		err = fmt.Errorf("%w: %w", ErrUnsupported, err)
	default:
		var what string
		if what, err = p.absent.Skip(view, args); err == nil {
			p.skipped(what)
			return nil
		}
	}
	return p.failed(args, err)
}

func (p *player) perform(view *store.DB, inTx bool, args []string) error {
	if p.divert != nil {
		if handled, err := p.divert(view, args); handled || err != nil {
			return err
		}
	}
	switch name := args[0]; {
	case is(name, "select"):
		index, err := recovery.Selected(args)
		if err == nil {
			p.selected = index
		}
		return err
	case is(name, "replconf"):
		p.ackDue = true
		return nil
	case is(name, "cluster") && len(args) > 1 && (is(args[1], "setslot") || is(args[1], "syncslots")):
		p.slotsDue = p.slotsDue || is(args[1], "setslot")
		return nil
	case is(name, "restore-asking"):
		args[0] = "RESTORE"
	case p.owns == nil:
	case is(name, "del"), is(name, "unlink"):
		owned := slices.DeleteFunc(args[1:], func(key string) bool { return !p.owns(key) })
		if args = args[:1+len(owned)]; len(owned) == 0 {
			return nil
		}
	case is(name, "flushall"), is(name, "flushdb"):
		return p.flushOwned(view, is(name, "flushall"))
	case is(name, "swapdb"):
		return errors.New("it would move the keys of other shards")
	}
	if err := p.absent.Admit(view.Index(), args); err != nil {
		return err
	}
	return recovery.Run(view, inTx, args)
}

// flushOwned deletes the link's keys from one database, or from all.
func (p *player) flushOwned(view *store.DB, all bool) error {
	return view.AtomicAll(func(tx *store.Tx) error {
		if all {
			empty := p.replica.follower.Stage()
			defer empty.Close()
			empty.Commit(tx, p.owns)
			return nil
		}
		keys, err := tx.Keys("*")
		if keys = slices.DeleteFunc(keys, func(key string) bool { return !p.owns(key) }); len(keys) > 0 {
			_, err = tx.Del(keys...)
		}
		return err
	})
}
