package main

import (
	"fmt"
	"io"

	"github.com/dustin/go-humanize"
)

// A replayTable prints each row as soon as it is known, so an interrupted run keeps what it finished.
type replayTable struct {
	out           io.Writer
	capacityWidth int
}

func newReplayTable(out io.Writer, largestCapacity int) replayTable {
	return replayTable{out, max(len("CAPACITY"), len(grouped(largestCapacity)))}
}

func (r replayTable) header(name string, w *workload, valueSize int) error {
	if _, err := fmt.Fprintf(r.out, "%s: %v, %s-byte values\n\n", name, w, grouped(valueSize)); err != nil {
		return err
	}
	return r.line("CAPACITY", "POLICY", "HIT RATIO", "OPS/S", "BYTES/KEY", "HISTORY/KEY")
}

func (r replayTable) row(t trial, o outcome) error {
	perKey := func(bytes int64) string { return humanize.FormatFloat("#,###.#", float64(bytes)/float64(o.stats.Keys)) }
	operations := float64(o.hits + 2*o.misses)
	return r.line(grouped(t.capacity), t.policy.String(), fmt.Sprintf("%.2f%%", o.hitPercent()),
		humanize.Comma(int64(operations/max(o.elapsed, 1).Seconds())),
		perKey(o.heap-o.stats.HistoryMemory), perKey(o.stats.HistoryMemory))
}

func (r replayTable) line(capacity, policy, hits, speed, bytes, history string) error {
	_, err := fmt.Fprintf(r.out, "%*s  %-15s  %9s  %11s  %11s  %11s\n", r.capacityWidth, capacity, policy, hits, speed, bytes, history)
	return err
}

func grouped(n int) string { return humanize.Comma(int64(n)) }
