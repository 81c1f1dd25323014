package script

import (
	"errors"
	"fmt"
	"time"

	"github.com/marrow/marrow/store/command"
	"github.com/marrow/marrow/store/script/internal/vm"
)

var (
	errKilled  = errors.New("Script killed by user with SCRIPT KILL...") //nolint:revive,staticcheck // Redis's text
	errTimeout = errors.New("script ran out of time")
	errGrowth  = errors.New("script added too much to the store")
)

// One command can take any time and any memory, so the limits are checked after so many, or so long.
const (
	commandsPerCheck = 256
	timePerCheck     = 250 * time.Microsecond
)

// wordCost is about what the store spends on an argument besides its bytes.
const wordCost = 48

// A budget follows what a script's commands cost.
type budget struct {
	commands int           // since the last check
	checked  time.Duration // into the script
	grew     bool          // since then, perhaps
	written  int64         // bytes in the arguments of commands that may add data
	baseline int64         // the store's memory from which growth counts; 0 until the first check
}

// Poll implements [vm.Host].
func (r *runner) Poll() error {
	switch {
	case r.watch.state.Load() == killed:
		return errKilled
	case r.watch.elapsed() > r.opts.Timeout:
		return errTimeout
	case r.watch.wrote() && r.caller.Durable(): // a restart must not find it half done
		return nil
	}
	return r.caller.Context.Err()
}

// pace comes before each command, and returns an error if the script must stop instead.
func (r *runner) pace(spec *command.Spec, words []string) error {
	if spec.Flags&command.DenyOOM != 0 {
		r.grew = true
		for _, word := range words {
			r.written += wordCost + int64(len(word))
		}
	}
	now := r.watch.elapsed()
	if r.commands++; r.commands < commandsPerCheck && now-r.checked < timePerCheck {
		return nil
	}
	if r.grew && r.growth() > r.opts.MaxGrowth {
		return errGrowth
	}
	r.commands, r.checked, r.grew = 0, now, false
	return r.Poll()
}

// growth returns about how much the script has added to the store, beyond the store's own limit if it has one.
func (r *runner) growth() int64 {
	stats, _ := r.tx.Stats() // it cannot fail while the whole store is held
	opts := r.tx.Options()
	if r.baseline == 0 {
		r.baseline = max(opts.MaxMemory, stats.UsedMemory)
	}
	if opts.OnRemove != nil { // replaced values are kept for it until the script ends
		return max(stats.UsedMemory, r.written) - r.baseline
	}
	return stats.UsedMemory - r.baseline
}

// aftermath says which limit stopped a script, and what became of its writes.
func (r *runner) aftermath(cause error) (text string) {
	switch {
	case errors.Is(cause, errKilled):
		return ""
	case errors.Is(cause, errTimeout):
		text = fmt.Sprintf(" (the limit is %v)", r.opts.Timeout)
	case errors.Is(cause, vm.ErrMemory):
		text = fmt.Sprintf(" (the limit is %d bytes)", r.opts.MaxMemory)
	case errors.Is(cause, errGrowth):
		text = fmt.Sprintf(" (the limit is %d bytes)", r.opts.MaxGrowth)
	}
	if r.watch.wrote() {
		return text + "; the writes that the script had made stay."
	}
	return text + "; the script had written nothing."
}
