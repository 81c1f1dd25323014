package replica

import (
	"errors"
	"fmt"
	"strings"

	"github.com/marrow/marrow/internal/recovery"
	"github.com/marrow/marrow/store"
)

// Commands such as BF.ADD exist here too, but would build a filter that answers differently from the module's.
var errModule = errors.New("it is a module's command")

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
		if is(args[1], "setslot") {
			p.slotsDue, p.setsSlots = true, true
		}
		return nil
	case is(name, "restore-asking"):
		args[0] = "RESTORE"
	case strings.Contains(name, "."):
		return errModule
	}
	args, err := p.absent.Admit(view, args)
	if err != nil {
		return err
	}
	return recovery.Run(view, inTx, args)
}
