package recovery

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/marrow/marrow/store"
	"github.com/marrow/marrow/store/command"
)

// noWait has ended, so that no command blocks.
var noWait = func() context.Context {
	ctx, cancel := context.WithCancel(context.Background())
	cancel()
	return ctx
}()

var errNotAWrite = errors.New("a log never holds this command")

// Run applies a command, other than SELECT, of a log or of a primary's stream. With inTx the view stands for a transaction.
func Run(view *store.DB, inTx bool, args []string) (err error) {
	switch name := args[0]; {
	case is(name, "script"): // Redis 6 logs its cache of scripts, which is no data
	case is(name, "debug"), is(name, "config"):
		err = errNotAWrite
	case inTx:
		_, err = command.Do(noWait, (*store.Tx)(view), args...)
	default:
		_, err = command.Do(noWait, view, args...)
	}
	return err
}

// Selected returns the database that a SELECT names.
func Selected(args []string) (int, error) {
	if len(args) != 2 {
		return 0, errors.New("wrong number of arguments")
	}
	index, err := strconv.Atoi(args[1])
	if err != nil || index < 0 || index >= store.Databases {
		return 0, fmt.Errorf("there is no database %.20s: a store has only 0 to %d", args[1], store.Databases-1)
	}
	return index, nil
}

func is(name, lower string) bool { return len(name) == len(lower) && strings.EqualFold(name, lower) }
