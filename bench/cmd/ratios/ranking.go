package main

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"
)

// A ratio is how many times faster, or smaller, marrow is than a peer. A target of 0 is none.
type ratio struct {
	table, shape, peer string
	value, target      float64
}

// ratios returns every ratio of a table.
func (r results) ratios(t table) (all []ratio) {
	switch t.style {
	case points, plain:
		return nil
	case commands:
		return r.commandRatios()
	}
	for _, shape := range r.shapes[t.name] {
		ours, ran := r.median(figure{t.name, shape, subject, t.unit})
		for _, peer := range r.impls[t.name] {
			theirs, ok := r.median(figure{t.name, shape, peer, t.unit})
			if !ran || !ok || peer == subject {
				continue
			}
			value, target := t.style.compare(ours, theirs), t.targets[peer]
			if t.style == share {
				if value = 1 / value; target != 0 {
					target = 1 / target
				}
			}
			all = append(all, ratio{t.title, strings.ReplaceAll(shape, "/", " "), peer, value, target})
		}
	}
	return all
}

// ranking lists the ratios of all tables, worst first.
func (p *page) ranking(tables []table) {
	var all []ratio
	for _, t := range tables {
		all = append(all, p.ratios(t)...)
	}
	if len(all) == 0 {
		return
	}
	slices.SortStableFunc(all, func(a, b ratio) int { return cmp.Compare(a.value, b.value) })
	p.text.WriteString("### Ratios, worst first\n\nHow many times faster, or smaller, marrow is.\n\n")
	p.header("ratio", "table", "shape", "peer", "target")
	for _, r := range atMost(all, p.worst) {
		target := "-"
		if r.target != 0 {
			target = fmt.Sprintf("%.3gx", r.target)
		}
		p.row(times(r.value), r.table, r.shape, r.peer, target)
	}
	p.text.WriteString("\n")
}

// atMost returns the first n items, or all if n is 0.
func atMost[T any](items []T, n int) []T {
	if n <= 0 {
		return items
	}
	return items[:min(n, len(items))]
}

// geometricMean leaves out what is NaN, which stands for a missing figure.
func geometricMean[T any](items []T, value func(T) float64) float64 {
	var logs, n float64
	for _, item := range items {
		if v := value(item); !math.IsNaN(v) {
			logs, n = logs+math.Log(v), n+1
		}
	}
	return math.Exp(logs / n)
}

func times(ratio float64) string {
	if math.IsNaN(ratio) {
		return "-"
	}
	return fmt.Sprintf("%.2fx", ratio)
}
