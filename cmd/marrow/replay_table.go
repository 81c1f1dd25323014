package main

import (
	"io"

	"golang.org/x/text/language"
	"golang.org/x/text/message"
)

// A replayTable prints each row as soon as it is known, so an interrupted run keeps what it finished.
type replayTable struct {
	out           io.Writer
	printer       *message.Printer // groups digits
	capacityWidth int
}

func newReplayTable(out io.Writer, largestCapacity int) replayTable {
	printer := message.NewPrinter(language.English)
	return replayTable{out, printer, max(len("CAPACITY"), len(printer.Sprint(largestCapacity)))}
}

func (r replayTable) header(name string, w *workload, valueSize int) error {
	_, err := r.printer.Fprintf(r.out, "%s: %d requests, %d distinct keys, %d-byte values\n\n%*s  %-15s  %9s  %11s  %11s  %11s\n",
		name, len(w.requests), w.distinct(), valueSize,
		r.capacityWidth, "CAPACITY", "POLICY", "HIT RATIO", "OPS/S", "BYTES/KEY", "HISTORY/KEY")
	return err
}

func (r replayTable) row(t trial, o outcome) error {
	requests, keys := float64(o.hits+o.misses), float64(o.stats.Keys)
	operations := requests + float64(o.misses)
	_, err := r.printer.Fprintf(r.out, "%*d  %-15s  %8.2f%%  %11.0f  %11.1f  %11.1f\n",
		r.capacityWidth, t.capacity, t.policy.String(),
		o.hitPercent(),
		operations/max(o.elapsed, 1).Seconds(),
		float64(o.heap-o.stats.HistoryMemory)/keys,
		float64(o.stats.HistoryMemory)/keys)
	return err
}
