package main

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"
	"text/tabwriter"
)

var commandTable = table{name: "Commands", title: "Commands", length: once, style: commands, unit: "ns/op"}

const (
	familyTarget = 2 // for the geometric mean of a family through the typed API
	caseTarget   = 1 // for each case, typed and through Do
	usualWorst   = 25
)

// A timing is one case of the commands suite, in nanoseconds. A side that did not run is NaN.
type timing struct {
	family, size, call                   string
	typed, do, encoded, redis, miniredis float64
	typedAllocs, doAllocs                float64
}

func (t timing) typedRatio() float64     { return t.redis / t.typed }
func (t timing) doRatio() float64        { return t.redis / t.do }
func (t timing) encodedRatio() float64   { return t.redis / t.encoded }
func (t timing) miniredisRatio() float64 { return t.miniredis / t.do }

// worse returns the lower of the two ratios to Redis, or infinity if there is none.
func (t timing) worse() float64 {
	worse := math.Inf(1)
	for _, r := range []float64{t.typedRatio(), t.doRatio()} {
		if r < worse {
			worse = r
		}
	}
	return worse
}

func worstFirst(cases []timing) []timing {
	return slices.SortedStableFunc(slices.Values(cases), func(a, b timing) int { return cmp.Compare(a.worse(), b.worse()) })
}

// timings reads the shapes of the commands suite, which are family/size/word/word...
func (r results) timings() (all []timing) {
	for _, shape := range r.shapes[commandTable.name] {
		get := func(side, unit string) float64 {
			if value, ok := r.median(figure{commandTable.name, shape, side, unit}); ok {
				return value
			}
			return math.NaN()
		}
		if words := strings.Split(shape, "/"); len(words) > 2 {
			all = append(all, timing{
				family: words[0], size: words[1], call: strings.Join(words[2:], " "),
				typed: get("typed", "ns/op"), do: get("do", "ns/op"), encoded: get("do", "resp-ns/op"),
				redis: get("redis", "ns/op"), miniredis: get("miniredis", "ns/op"),
				typedAllocs: get("typed", "allocs/op"), doAllocs: get("do", "allocs/op"),
			})
		}
	}
	return all
}

func (r results) commandRatios() (all []ratio) {
	for _, c := range r.timings() {
		shape := "`" + c.call + "`, " + c.size
		all = append(all,
			ratio{"Commands, typed", shape, "redis", c.typedRatio(), caseTarget},
			ratio{"Commands, do", shape, "redis", c.doRatio(), caseTarget},
			ratio{"Commands, do", shape, "miniredis", c.miniredisRatio(), 0})
	}
	return slices.DeleteFunc(all, func(r ratio) bool { return math.IsNaN(r.value) })
}

// partition splits cases by a name, in the order first seen.
func partition(cases []timing, name func(timing) string) (names []string, parts map[string][]timing) {
	parts = map[string][]timing{}
	for _, c := range cases {
		names, parts[name(c)] = include(names, name(c)), append(parts[name(c)], c)
	}
	return names, parts
}

func familyOf(c timing) string { return c.family }

// commands sums up each family and size, and lists the cases that miss, or all of them.
func (p *page) commands() {
	all := p.timings()
	if len(all) == 0 {
		return
	}
	if p.terse {
		p.columns(all)
		p.means(all)
		return
	}
	p.text.WriteString("### Commands\n\nGeometric means of how many times faster marrow is than Redis's own time inside the command, and `Do` than miniredis. " +
		"\"With RESP\" adds `AppendRESP`, since Redis's time includes writing its reply.\n\n")
	p.means(all)
	if !p.each {
		all = atMost(worstFirst(slices.DeleteFunc(all, func(c timing) bool { return c.worse() >= caseTarget })), cmp.Or(p.worst, usualWorst))
	}
	if len(all) == 0 {
		fmt.Fprintf(&p.text, "No case is under %dx.\n\n", caseTarget)
		return
	}
	p.header("case", "size", "Redis, ns", fmt.Sprintf("typed (≥ %dx)", caseTarget), fmt.Sprintf("`Do` (≥ %dx)", caseTarget), "miniredis")
	for _, c := range all {
		p.row("`"+c.call+"`", c.size, nanos(c.redis), against(c.typed, c.typedRatio()), against(c.do, c.doRatio()), nanos(c.miniredis))
	}
	p.text.WriteString("\n")
}

func (p *page) means(all []timing) {
	p.header("family", "cases", fmt.Sprintf("typed (≥ %dx)", familyTarget), "`Do`", "with RESP", fmt.Sprintf("under %dx: typed, `Do`", caseTarget), "over miniredis")
	row := func(name string, cases []timing, checked bool) {
		typed := geometricMean(cases, timing.typedRatio)
		verdict := ""
		if checked && !math.IsNaN(typed) {
			verdict = p.mark(typed >= familyTarget)
		}
		under := func(ratio func(timing) float64) (n int) {
			for _, c := range cases {
				if checked && !math.IsNaN(ratio(c)) {
					p.mark(ratio(c) >= caseTarget)
				}
				if ratio(c) < caseTarget {
					n++
				}
			}
			return n
		}
		p.row(name, fmt.Sprint(len(cases)), times(typed)+verdict, times(geometricMean(cases, timing.doRatio)), times(geometricMean(cases, timing.encodedRatio)),
			fmt.Sprintf("%d, %d", under(timing.typedRatio), under(timing.doRatio)), times(geometricMean(cases, timing.miniredisRatio)))
	}
	families, parts := partition(all, familyOf)
	for _, family := range families {
		row(family, parts[family], true)
	}
	if sizes, parts := partition(all, func(c timing) string { return c.size }); len(sizes) > 1 {
		for _, size := range sizes {
			row("*"+size+"*", parts[size], false)
		}
	}
	if len(families) > 1 {
		row("**all**", all, false)
	}
	p.text.WriteString("\n")
}

// columns lists the cases for a terminal, worst first.
func (p *page) columns(all []timing) {
	w := tabwriter.NewWriter(&p.text, 0, 0, 2, ' ', 0)
	_, _ = fmt.Fprintln(w, "typed\tDo\ttyped ns\tDo ns\tRedis ns\tallocs\tsize\tcase")
	whole := func(n float64) string { return strings.ReplaceAll(fmt.Sprintf("%.0f", n), "NaN", "0") }
	for _, c := range atMost(worstFirst(all), p.worst) {
		cells := []string{times(c.typedRatio()), times(c.doRatio()), nanos(c.typed), nanos(c.do), nanos(c.redis), whole(c.typedAllocs) + "/" + whole(c.doAllocs), c.size, c.call}
		_, _ = fmt.Fprintln(w, strings.Join(cells, "\t"))
	}
	_ = w.Flush() // a strings.Builder cannot fail
	p.text.WriteString("\n")
}

func nanos(ns float64) string {
	if math.IsNaN(ns) {
		return "-"
	}
	return number(ns)
}

func against(ns, ratio float64) string {
	switch {
	case math.IsNaN(ratio):
		return nanos(ns)
	case ratio < caseTarget:
		return nanos(ns) + ", " + times(ratio) + miss
	}
	return nanos(ns) + ", " + times(ratio)
}
