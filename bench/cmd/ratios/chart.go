package main

import (
	"errors"
	"math"
	"os"
	"slices"

	"github.com/marrow/marrow/internal/chart"
)

// longestBar keeps one great ratio from hiding which others are under 1.
const longestBar = 5

// headlines returns the geometric mean of each family of commands, and of each table that has
// targets, against the closest of the peers that those name.
func (r results) headlines(tables []table) (all []ratio) {
	for _, t := range tables {
		if t.style == commands {
			all = append(all, r.commandHeadlines()...)
			continue
		}
		ratios, closest := r.ratios(t), ratio{table: t.title, value: math.Inf(1)}
		for _, peer := range r.impls[t.name] {
			own := slices.DeleteFunc(slices.Clone(ratios), func(r ratio) bool { return r.peer != peer || r.target == 0 })
			if mean := geometricMean(own, func(r ratio) float64 { return r.value }); mean < closest.value {
				closest.peer, closest.value = peer, mean
			}
		}
		if closest.peer != "" {
			all = append(all, closest)
		}
	}
	return all
}

func (r results) commandHeadlines() (all []ratio) {
	add := func(name string, cases []timing, value func(timing) float64) {
		if mean := geometricMean(cases, value); !math.IsNaN(mean) {
			all = append(all, ratio{table: name, peer: "redis", value: mean})
		}
	}
	cases := r.timings()
	families, parts := partition(cases, familyOf)
	for _, family := range families {
		add("Commands, typed: "+family, parts[family], timing.typedRatio)
	}
	add("Commands, Do: all", cases, timing.doRatio)
	return all
}

func draw(ratios []ratio, file string) error {
	if len(ratios) == 0 {
		return errors.New("-chart: no ratio in these results has a target")
	}
	bars := chart.Bars{Title: "How many times faster, or smaller, marrow is than the closest peer that a target names", Mark: chart.Bar{Label: "level", Value: 1}}
	for _, r := range ratios {
		bars.Bars = append(bars.Bars, chart.Bar{Label: r.table, Value: min(r.value, longestBar), Figure: times(r.value) + " " + r.peer})
	}
	svg, err := bars.SVG()
	if err != nil {
		return err
	}
	return os.WriteFile(file, svg, 0o644)
}
