package main

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/marrow/marrow/internal/chart"
	"github.com/marrow/marrow/internal/escape"
	"github.com/marrow/marrow/store"
)

const maxValueSize = 1 << 20

const replayHelp = `Replay a trace against an empty store, once for each capacity and policy.
Each request is a Get, and a Set if it missed, on one goroutine.

TRACE is a file, or - for standard input: one key a line, plain or gzip. A whole
line is the key, up to 64 KiB, less the spaces around it. Blank lines are skipped.

Columns:
  HIT RATIO    hits among all requests, with no warm-up
  OPS/S        Gets and Sets a second; reading the trace is not timed
  BYTES/KEY    live heap of the store at the end, less history, per key held;
               a small store's fixed cost and a few KB of noise dominate it
  HISTORY/KEY  bytes in which the policy remembers evicted keys, per key held

Policies: adaptive, noeviction, volatile-ttl, and allkeys- or volatile- with lru,
lfu, lrm or random. Volatile policies evict only keys with a TTL, so for them
every key gets one that outlasts the replay. LFU counters decay by the minute,
as in Redis, so a quick replay shows LFU without decay.

--plot also draws hit ratio against capacity, with a curve for each policy. Unless
--capacity is given, it replays at ten capacities from 0.1% to 100%.`

func newReplayCommand() *cobra.Command {
	var capacities, policies []string
	var valueSize int
	cmd := &cobra.Command{
		Use:   "replay TRACE",
		Short: "Compare eviction policies on a trace of keys",
		Long:  replayHelp,
		Example: `  marrow replay requests.txt.gz
  marrow replay requests.txt.gz --plot hits.svg
  cut -d' ' -f7 access.log | marrow replay - -c 10000,50% -p adaptive`,
		Args: oneArg("trace (a file, or - for standard input)"),
		RunE: func(cmd *cobra.Command, args []string) error {
			if given := cmd.Flags().Changed; given("plot") && !given("capacity") {
				capacities = curveCapacities
			}
			p, err := newPlan(capacities, policies, valueSize)
			if err != nil {
				return err
			}
			if p.plot, err = newOutput(cmd, "plot", args[0]); err != nil {
				return err
			}
			return failed(p.run(cmd, args[0]))
		},
	}
	flags := cmd.Flags()
	flags.StringSliceVarP(&capacities, "capacity", "c", []string{"1%", "5%", "20%"}, "keys to hold, as numbers or percentages of the distinct keys")
	flags.StringSliceVarP(&policies, "policy", "p", []string{"adaptive", "allkeys-lru", "allkeys-lfu"}, "eviction policies")
	flags.IntVar(&valueSize, "value-size", 32, "bytes in each value, up to 1 MiB")
	flags.String("plot", "", "draw the hit ratios in the SVG `FILE`")
	return cmd
}

// A plan is the checked flags of a replay.
type plan struct {
	capacities []capacity
	policies   []store.Policy
	value      string
	plot       output
}

func newPlan(capacities, policies []string, valueSize int) (p plan, err error) {
	if valueSize < 0 || valueSize > maxValueSize {
		return p, fmt.Errorf("--value-size: %d is not from 0 to %d", valueSize, maxValueSize)
	}
	p.value = strings.Repeat("v", valueSize)
	if p.capacities, err = parseList("--capacity", capacities, parseCapacity); err != nil {
		return p, err
	}
	p.policies, err = parseList("--policy", policies, store.ParsePolicy)
	return p, err
}

func parseList[T any](flag string, texts []string, parse func(string) (T, error)) (items []T, err error) {
	if len(texts) == 0 {
		return nil, errors.New(flag + " needs a value")
	}
	items = make([]T, len(texts))
	for i, text := range texts {
		if items[i], err = parse(strings.TrimSpace(text)); err != nil {
			return nil, fmt.Errorf("%s: %w", flag, err)
		}
	}
	return items, nil
}

func (p plan) run(cmd *cobra.Command, path string) error {
	name, w, err := loadTrace(cmd, path)
	if err != nil {
		return err
	}
	var sizes []int
	for _, c := range p.capacities {
		sizes = append(sizes, c.of(w.distinct()))
	}
	if p.plot.path != "" {
		sizes = slices.Compact(sizes) // in a short trace, several percentages come to one key
	}
	curves := newCurves(name, w, p.policies)
	table := newReplayTable(cmd.OutOrStdout(), slices.Max(sizes))
	if err := table.header(name, w, len(p.value)); err != nil {
		return err
	}
	total := len(sizes) * len(p.policies)
	for i := range total {
		t := trial{capacity: sizes[i/len(p.policies)], policy: p.policies[i%len(p.policies)], value: p.value}
		bar := newProgress(cmd.ErrOrStderr(), fmt.Sprintf("%d/%d %s", i+1, total, t.policy), int64(len(w.requests)))
		o, err := t.run(w, bar.add)
		bar.erase()
		if err != nil {
			return err
		}
		if err := table.row(t, o); err != nil {
			return err
		}
		line := &curves.Lines[i%len(p.policies)]
		line.Points = append(line.Points, chart.Point{X: float64(t.capacity), Y: o.hitPercent()})
	}
	if p.plot.path == "" {
		return nil
	}
	return p.plot.write(curves.SVG())
}

// loadTrace reads the trace at path, and returns what to call it.
func loadTrace(cmd *cobra.Command, path string) (name string, w *workload, err error) {
	err = readInput(cmd, path, unknownTotal, func(called string, in io.Reader) (err error) {
		name = escape.Text(called)
		w, err = readWorkload(in)
		return err
	})
	return name, w, err
}
