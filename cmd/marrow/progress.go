package main

import (
	"io"
	"time"

	"github.com/schollz/progressbar/v3"
)

// unknownTotal turns a bar into a spinner.
const unknownTotal = -1

// A progress is a bar that cannot fail, since a failure to draw, or a file that has outgrown it, is no reason to stop work.
type progress struct{ bar *progressbar.ProgressBar }

// newProgress returns a bar that draws only if w is a terminal.
func newProgress(w io.Writer, label string, total int64) progress {
	return progress{progressbar.NewOptions64(total,
		progressbar.OptionSetVisibility(isTerminal(w)),
		progressbar.OptionSetWriter(w),
		progressbar.OptionSetDescription(label),
		progressbar.OptionSetWidth(20),
		progressbar.OptionThrottle(100*time.Millisecond),
		progressbar.OptionSetSpinnerChangeInterval(0), // turn with the work, not in a goroutine
		progressbar.OptionClearOnFinish(),
	)}
}

func (p progress) add(n int) { _ = p.bar.Add(n) }

// Write counts bytes.
func (p progress) Write(b []byte) (int, error) {
	p.add(len(b))
	return len(b), nil
}

func (p progress) erase() { _ = p.bar.Finish() }
