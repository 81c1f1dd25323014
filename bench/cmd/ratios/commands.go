package main

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"
)

// A timing is one case of a table of commands, in nanoseconds.
type timing struct {
	group, size, call    string
	ours, encoded, redis float64
}

func (t timing) ratio() float64        { return t.redis / t.ours }
func (t timing) encodedRatio() float64 { return t.redis / t.encoded }

func byRatio(a, b timing) int { return cmp.Compare(a.ratio(), b.ratio()) }

// timings reads the shapes of a table of commands, which are group/size/word/word...
func (p *page) timings(t table) (all []timing) {
	for _, shape := range p.shapes[t.name] {
		ours, ranOurs := p.median(figure{t.name, shape, subject, t.unit})
		encoded, _ := p.median(figure{t.name, shape, subject, "resp-" + t.unit})
		redis, ranRedis := p.median(figure{t.name, shape, "redis", t.unit})
		if words := strings.Split(shape, "/"); ranOurs && ranRedis && len(words) > 2 {
			all = append(all, timing{words[0], words[1], "`" + strings.Join(words[2:], " ") + "`", ours, encoded, redis})
		}
	}
	return all
}

// commands sums up each group, and then lists the cases in which marrow is slower, or all of them.
func (p *page) commands(t table) {
	all := p.timings(t)
	if len(all) == 0 {
		return
	}
	fmt.Fprintf(&p.text, "### %s\n\nHow many times faster marrow is than Redis's own time inside the command. "+
		"\"With RESP\" adds `AppendRESP`, since Redis's time includes writing its reply.\n\n", t.title)
	p.header("group", "cases", "geometric mean", "with RESP", "worst")
	var groups []string
	for _, c := range all {
		groups = include(groups, c.group)
	}
	for _, group := range groups {
		p.group(group, slices.DeleteFunc(slices.Clone(all), func(c timing) bool { return c.group != group }))
	}
	p.group("**all**", all)

	target := t.targets["redis"]
	if !p.each {
		slices.SortStableFunc(all, byRatio)
	}
	p.text.WriteString("\n")
	listed := false
	for _, c := range all {
		verdict := p.mark(c.ratio() >= target)
		if !p.each && min(c.ratio(), c.encodedRatio()) >= target {
			continue
		}
		if !listed {
			listed = true
			p.header("case", "size", "Redis, ns", fmt.Sprintf("marrow (≥ %gx)", target), "with RESP")
		}
		p.row(c.call, c.size, number(c.redis),
			fmt.Sprintf("%s, %.2fx%s", number(c.ours), c.ratio(), verdict), fmt.Sprintf("%s, %.2fx", number(c.encoded), c.encodedRatio()))
	}
	if !listed {
		fmt.Fprintf(&p.text, "No case is under %gx.\n", target)
	}
	p.text.WriteString("\n")
}

func (p *page) group(name string, cases []timing) {
	mean := func(ratio func(timing) float64) string {
		var logs float64
		for _, c := range cases {
			logs += math.Log(ratio(c))
		}
		return fmt.Sprintf("%.2fx", math.Exp(logs/float64(len(cases))))
	}
	worst := slices.MinFunc(cases, byRatio)
	p.row(name, fmt.Sprint(len(cases)), mean(timing.ratio), mean(timing.encodedRatio),
		fmt.Sprintf("%.2fx, %s, %s", worst.ratio(), worst.call, worst.size))
}
