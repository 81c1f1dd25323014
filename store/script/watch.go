package script

import (
	"context"
	"math"
	"runtime"
	"slices"
	"sync/atomic"
	"time"

	"github.com/marrow/marrow/internal/clock"
	"github.com/marrow/marrow/store/command"
)

// The states of a watch.
const (
	idle = iota
	reading
	writing // it has run a write command, and cannot be killed
	killed
)

// A watch is what other connections know of the running script.
type watch struct {
	threshold atomic.Int64 // milliseconds; 0 for never busy
	uptime    clock.Uptime
	state     atomic.Int32
	started   atomic.Int64                  // in uptime
	ended     atomic.Pointer[chan struct{}] // made by the first to wait
	waiting   atomic.Int32
}

// giveWay lets those who waited for the last script go before the next, or a stream of scripts would starve them.
func (w *watch) giveWay() {
	for w.waiting.Load() > 0 && w.state.Load() == idle {
		runtime.Gosched()
	}
}

func (w *watch) begin() {
	w.started.Store(int64(w.uptime.Now()))
	w.state.Store(reading)
}

func (w *watch) end() {
	if w.state.Store(idle); w.ended.Load() != nil {
		close(*w.ended.Swap(nil))
	}
}

func (w *watch) elapsed() time.Duration { return w.uptime.Now() - time.Duration(w.started.Load()) }

// mayWrite reports whether the script was not killed, and then makes sure that it cannot be.
func (w *watch) mayWrite() bool { return w.wrote() || w.state.CompareAndSwap(reading, writing) }

func (w *watch) wrote() bool { return w.state.Load() == writing }

var errBusy = command.Errorf("BUSY Redis is busy running a script. You can only call SCRIPT KILL or SHUTDOWN NOSAVE.")

// gate holds a command back until no script runs, or until one has run for too long.
func (w *watch) gate(c *command.Call) command.Reply {
	const spins = 8 // most scripts end sooner than a timer can be set
	for range spins {
		if w.state.Load() == idle {
			return command.Reply{}
		}
		runtime.Gosched()
	}
	return w.hold(c)
}

func (w *watch) hold(c *command.Call) command.Reply {
	w.waiting.Add(1)
	defer w.waiting.Add(-1)
	for w.state.Load() != idle {
		patience := w.patience()
		switch {
		case patience <= 0 && runsWhileBusy(c):
			return command.OK()
		case patience <= 0:
			return errBusy
		case !w.wait(c.Context, patience):
			return command.Fail(c.Context.Err())
		}
	}
	return command.Reply{}
}

func runsWhileBusy(c *command.Call) bool {
	switch c.Spec.Name {
	case "watch": // it would wait for its keys' locks
		return false
	case "shutdown":
		return slices.ContainsFunc(c.Args, func(arg string) bool { return isAny(arg, "nosave") })
	}
	return c.Spec.Flags&command.AllowBusy != 0
}

// patience returns the time until the running script counts as busy.
func (w *watch) patience() time.Duration {
	millis := w.threshold.Load()
	if millis == 0 || millis > math.MaxInt64/int64(time.Millisecond) {
		return math.MaxInt64
	}
	return time.Duration(millis)*time.Millisecond - w.elapsed()
}

// wait returns when the script ends or the time is up, and reports false if ctx ended first.
func (w *watch) wait(ctx context.Context, most time.Duration) bool {
	fresh := make(chan struct{})
	w.ended.CompareAndSwap(nil, &fresh)
	ended := w.ended.Load()
	if ended == nil || w.state.Load() == idle {
		return true
	}
	select {
	case <-*ended:
	case <-time.After(most):
	case <-ctx.Done():
		return false
	}
	return true
}

func (w *watch) kill(*command.Call) command.Reply {
	if w.state.CompareAndSwap(reading, killed) {
		return command.OK()
	}
	switch w.state.Load() {
	case killed:
		return command.OK()
	case writing:
		return command.Errorf("UNKILLABLE Sorry the script already executed write commands against the dataset. " +
			"You can either wait the script termination or kill the server in a hard way using the SHUTDOWN NOSAVE command.")
	}
	return command.Errorf("NOTBUSY No scripts in execution right now.")
}
