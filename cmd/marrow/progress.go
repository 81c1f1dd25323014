package main

import (
	"io"
	"time"

	"github.com/schollz/progressbar/v3"
)

// unknownTotal turns a bar into a spinner.
const unknownTotal = -1

// newProgress returns a bar that draws only if w is a terminal, and that Finish erases.
// A failure to draw is no reason to stop work, so callers ignore its errors.
func newProgress(w io.Writer, label string, total int64) *progressbar.ProgressBar {
	return progressbar.NewOptions64(total,
		progressbar.OptionSetVisibility(isTerminal(w)),
		progressbar.OptionSetWriter(w),
		progressbar.OptionSetDescription(label),
		progressbar.OptionSetWidth(20),
		progressbar.OptionThrottle(100*time.Millisecond),
		progressbar.OptionSetSpinnerChangeInterval(0), // turn with the work, not in a goroutine
		progressbar.OptionClearOnFinish(),
	)
}
