package explain

import (
	"math"
	"time"

	"github.com/marrow/marrow/inspect"
)

// Costs is a table of measurements, with a column for each thing compared.
type Costs struct {
	Columns []string // none if there is only one thing
	Rows    []Cost
}

// Cost is a row of [Costs].
type Cost struct {
	Name   string
	unit   unit
	values []float64
}

type unit uint8

const (
	whole   unit = iota
	tenths       // an average
	percent      // a share of 1
	nanos
)

func (u unit) format(v float64) string {
	switch u {
	case tenths:
		return english.Sprintf("%.1f", v)
	case percent:
		return english.Sprintf("%.2f%%", 100*v)
	case nanos:
		return english.Sprintf("%.0f ns", v)
	default:
		return english.Sprintf("%.0f", v)
	}
}

// Texts returns the row's figures, with their units.
func (c Cost) Texts() []string { return each(c.values, c.unit.format) }

type number interface{ int | int64 | float64 }

func cost[N number](name string, u unit, values ...N) Cost {
	return Cost{name, u, each(values, func(n N) float64 { return float64(n) })}
}

func ratio[N number](a, b N) float64 { return float64(a) / float64(b) }

func each[T, R any](all []T, of func(T) R) []R {
	results := make([]R, len(all))
	for i, v := range all {
		results[i] = of(v)
	}
	return results
}

func (s *Step) measure(rows ...Cost) { s.Costs.Rows = rows }

// compare adds a column. Every column of a step has the same rows, of one value each.
func (s *Step) compare(column string, rows ...Cost) {
	c := &s.Costs
	if c.Columns = append(c.Columns, column); c.Rows == nil {
		c.Rows = rows
		return
	}
	for i, row := range rows {
		c.Rows[i].values = append(c.Rows[i].values, row.values...)
	}
}

func (c Costs) picture() inspect.Picture {
	var table inspect.Table
	if c.Columns != nil {
		table.Header = append([]string{""}, c.Columns...)
	}
	for _, row := range c.Rows {
		table.Rows = append(table.Rows, cells(append([]string{row.Name}, row.Texts()...)...))
	}
	return picture("Measured", table)
}

// timeOnce is the best of a few timings of an operation that has to be set up afresh, in nanoseconds.
func timeOnce(prepare func() (op func())) float64 {
	const rounds = 5
	best := math.Inf(1)
	for range rounds {
		op := prepare()
		start := time.Now()
		op()
		best = min(best, float64(time.Since(start)))
	}
	return best
}

// timeEach is the nanoseconds that op takes for one input, in the best of a few passes over them.
func timeEach[T any](inputs []T, op func(T)) float64 {
	pass := func() {
		for _, input := range inputs {
			op(input)
		}
	}
	return timeOnce(func() func() { return pass }) / float64(len(inputs))
}
