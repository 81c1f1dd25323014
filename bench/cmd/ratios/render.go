package main

import (
	"fmt"
	"iter"
	"maps"
	"math"
	"slices"
	"strings"
)

// notations gives each style's words and formats.
var notations = map[style]struct{ legend, ratio, target string }{
	speedup: {", and how many times faster marrow is", "%.2fx", "≥ %gx"},
	rate:    {", and how many times faster marrow is", "%.2fx", "≥ %gx"},
	share:   {", and marrow's as a share of it", "%.2f", "≤ %g"},
	points:  {", and marrow's lead in points", "%+.2f", "mean ≥ %+g"},
}

// usual gives the second figures that go without saying. For other units that is 0.
var usual = map[string]float64{"hit%": 100}

// A page is the report being written.
type page struct {
	results
	text            strings.Builder
	checked, missed int
	view
}

// A view says how much of the results to show.
type view struct {
	each  bool // list every command, not only the worst
	terse bool // show each ratio once
	worst int  // the most ratios in a list of the worst, or 0 for all
}

func render(r results, tables []table, v view) string {
	p := page{results: r, view: v}
	for _, t := range tables {
		if t.style == commands {
			p.commands()
		} else if len(r.shapes[t.name]) > 0 {
			p.table(t)
		}
	}
	if !v.terse {
		p.ranking(tables)
	}
	fmt.Fprintf(&p.text, "Missed %d of %d checks against targets. CPU: %s.\n", p.missed, p.checked, r.cpu)
	return p.text.String()
}

func (p *page) row(cells ...string) { fmt.Fprintf(&p.text, "| %s |\n", strings.Join(cells, " | ")) }

func (p *page) header(cells ...string) {
	p.row(cells...)
	p.row(slices.Repeat([]string{"---"}, len(cells))...)
}

const miss = " **MISS**"

// mark counts a check, and returns what to print after its figure.
func (p *page) mark(met bool) string {
	if p.checked++; met {
		return ""
	}
	p.missed++
	return miss
}

func (p *page) table(t table) {
	peers := slices.DeleteFunc(slices.Clone(p.impls[t.name]), func(impl string) bool {
		return impl == subject || !p.has(t, p.shapes[t.name], []string{impl})
	})
	fmt.Fprintf(&p.text, "### %s\n\nEach cell: %s%s.\n\n", t.title, t.unit, notations[t.style].legend)
	header := []string{"shape", subject}
	for _, unit := range slices.Sorted(maps.Keys(t.ceilings)) {
		header[1] += fmt.Sprintf(" (%s ≤ %g)", unit, t.ceilings[unit])
	}
	for _, peer := range peers {
		if target, ok := t.targets[peer]; ok {
			peer += fmt.Sprintf(" ("+notations[t.style].target+")", target)
		}
		header = append(header, peer)
	}
	p.header(header...)
	for _, shape := range p.shapes[t.name] {
		if !p.has(t, []string{shape}, p.impls[t.name]) {
			continue
		}
		cells := []string{strings.ReplaceAll(shape, "/", " "), p.cell(t, shape, subject) + p.overCeilings(t, shape)}
		for _, peer := range peers {
			cells = append(cells, p.cell(t, shape, peer))
		}
		p.row(cells...)
	}
	if t.style == points {
		p.summary(t, peers)
	} else if t.style == rate || t.style == speedup && len(peers) > 1 {
		p.geometricMeans(t, peers)
	}
	p.text.WriteString("\n")
}

// has reports whether a table has a figure in any of some rows and columns.
func (p *page) has(t table, shapes, impls []string) bool {
	return slices.ContainsFunc(shapes, func(shape string) bool {
		return slices.ContainsFunc(impls, func(impl string) bool { return p.samples[figure{t.name, shape, impl, t.unit}] != nil })
	})
}

func (p *page) cell(t table, shape, impl string) string {
	value, ok := p.median(figure{t.name, shape, impl, t.unit})
	if !ok {
		return "-"
	}
	parts := []string{number(value)}
	for _, unit := range t.beside {
		if second, ok := p.median(figure{t.name, shape, impl, unit}); ok && second != usual[unit] {
			text := fmt.Sprintf("%.3g", second)
			if second >= 999.5 { // which would get an exponent
				text = fmt.Sprintf("%.0f", second)
			}
			parts = append(parts, "("+text+" "+unit+")")
		}
	}
	text := strings.Join(parts, " ")
	ours, ok := p.median(figure{t.name, shape, subject, t.unit})
	if !ok || impl == subject || t.style == plain {
		return text
	}
	target, hasTarget := t.targets[impl]
	ratio, verdict := t.style.compare(ours, value), ""
	if hasTarget && t.style != points {
		verdict = p.mark(t.style != share && ratio >= target || t.style == share && ratio <= target)
	}
	return text + ", " + fmt.Sprintf(notations[t.style].ratio, ratio) + verdict
}

func (s style) compare(ours, theirs float64) float64 {
	switch s {
	case speedup:
		return theirs / ours
	case share, rate:
		return ours / theirs
	}
	return ours - theirs
}

func (p *page) overCeilings(t table, shape string) (text string) {
	for _, unit := range slices.Sorted(maps.Keys(t.ceilings)) {
		if value, ok := p.median(figure{t.name, shape, subject, unit}); ok {
			if verdict := p.mark(value <= t.ceilings[unit]); verdict != "" && slices.Contains(t.beside, unit) {
				text += verdict
			} else if verdict != "" {
				text += fmt.Sprintf(", %g %s%s", value, unit, verdict)
			}
		}
	}
	return text
}

// pairs yields marrow's figure and another's, for each shape that both ran.
func (p *page) pairs(t table, impl string) iter.Seq2[float64, float64] {
	return func(yield func(ours, theirs float64) bool) {
		for _, shape := range p.shapes[t.name] {
			ours, ranOurs := p.median(figure{t.name, shape, subject, t.unit})
			if theirs, ok := p.median(figure{t.name, shape, impl, t.unit}); ok && ranOurs && !yield(ours, theirs) {
				return
			}
		}
	}
}

// geometricMeans adds each peer's mean ratio.
func (p *page) geometricMeans(t table, peers []string) {
	cells := []string{"**geometric mean**", "-"}
	for _, peer := range peers {
		var logs, n float64
		for ours, theirs := range p.pairs(t, peer) {
			logs, n = logs+math.Log(t.style.compare(ours, theirs)), n+1
		}
		if n == 0 {
			cells = append(cells, "-")
		} else {
			cells = append(cells, fmt.Sprintf("%.2fx", math.Exp(logs/n)))
		}
	}
	p.row(cells...)
}

// summary adds the mean and the worst cell.
func (p *page) summary(t table, peers []string) {
	means, worsts := []string{"**mean**"}, []string{"**worst cell**"}
	for _, impl := range append([]string{subject}, peers...) {
		var sum, lead, n float64
		worst := math.Inf(1)
		for ours, theirs := range p.pairs(t, impl) {
			sum, lead, n, worst = sum+theirs, lead+ours-theirs, n+1, min(worst, ours-theirs)
		}
		switch {
		case n == 0:
			means, worsts = append(means, "-"), append(worsts, "-")
		case impl == subject:
			means, worsts = append(means, number(sum/n)), append(worsts, "-")
		default:
			means = append(means, number(sum/n)+", "+p.lead(lead/n, t.targets, impl))
			worsts = append(worsts, p.lead(worst, t.worst, impl))
		}
	}
	p.row(means...)
	p.row(worsts...)
}

func (p *page) lead(lead float64, targets goals, peer string) string {
	text := fmt.Sprintf("%+.2f", lead)
	if target, ok := targets[peer]; ok {
		text += fmt.Sprintf(" (≥ %+g)%s", target, p.mark(lead >= target))
	}
	return text
}

func number(value float64) string {
	switch {
	case value < 10:
		return fmt.Sprintf("%.2f", value)
	case value < 1000:
		return fmt.Sprintf("%.1f", value)
	}
	return fmt.Sprintf("%.0f", value)
}
