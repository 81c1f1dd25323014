package difftest

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
)

// A rule loosens the comparison of a reply, or of the elements that it names.
type rule struct {
	name      string
	tolerance float64
	at        []string
}

type rules []rule

var ruleNames = strings.Fields("unordered pairs shape type any near close pop verbatim alone")

func parseRules(text string) (all rules, err error) {
	for part := range strings.SplitSeq(text, "~") {
		words := strings.Fields(part)
		if len(words) == 0 {
			continue
		}
		r, words := rule{name: words[0]}, words[1:]
		if r.name == "near" && len(words) > 0 {
			r.tolerance, err = strconv.ParseFloat(words[0], 64)
			words = words[1:]
		}
		if len(words) > 1 && words[0] == "at" {
			r.at, words = words[1:], nil
		}
		if err != nil || len(words) > 0 || !slices.Contains(ruleNames, r.name) {
			return nil, fmt.Errorf("a bad rule %q", part)
		}
		all = append(all, r)
	}
	return all, nil
}

// mustRules parses rules that have been checked.
func mustRules(text string) rules {
	all, err := parseRules(text)
	if err != nil {
		panic(err)
	}
	return all
}

// has reports whether a rule is in force, rather than waiting for an element that it names.
func (rs rules) has(name string) bool {
	return slices.ContainsFunc(rs, func(r rule) bool { return r.name == name && r.at == nil })
}

// below returns the rules for element i of a list. Order is loosened at one level only.
func (rs rules) below(items []value, i int) (inner rules) {
	for _, r := range rs {
		if r.at != nil || r.name != "unordered" && r.name != "pairs" {
			inner = append(inner, r)
		}
		if slices.Contains(r.at, strconv.Itoa(i)) || i > 0 && slices.Contains(r.at, items[i-1].text) {
			inner = append(inner, rule{name: r.name, tolerance: r.tolerance})
		}
	}
	return inner
}

func (rs rules) equal(want, got value) bool {
	switch {
	case want.failed() || got.failed():
		return want.kind == got.kind && want.text == got.text
	case rs.has("any"):
		return true
	case want.kind != got.kind || want.null != got.null:
		return false
	case rs.has("type"):
		return true
	case !want.aggregate():
		return want.text == got.text || rs.has("shape") || rs.has("pop") || rs.near(want.text, got.text)
	case len(want.items) != len(got.items):
		return false
	}
	wants, gots := rs.ordered(want), rs.ordered(got)
	for i := range wants {
		if !rs.below(wants, i).equal(wants[i], gots[i]) {
			return false
		}
	}
	return true
}

func (rs rules) near(want, got string) bool {
	a, errA := strconv.ParseFloat(want, 64)
	b, errB := strconv.ParseFloat(got, 64)
	return errA == nil && errB == nil && slices.ContainsFunc(rs, func(r rule) bool {
		gap := math.Abs(a - b)
		return r.at == nil && (r.name == "near" && gap <= r.tolerance || r.name == "close" && gap <= 1e-14*math.Abs(a))
	})
}

// ordered returns the elements of v, sorted if their order does not matter.
func (rs rules) ordered(v value) []value {
	if len(v.items) == 0 || !rs.has("unordered") && !rs.has("pairs") {
		return v.items
	}
	width := 1
	if v.kind == '%' || rs.has("pairs") && !v.items[0].aggregate() {
		width = 2
	}
	groups := slices.Collect(slices.Chunk(v.items, width))
	slices.SortFunc(groups, func(a, b []value) int { return strings.Compare(fmt.Sprint(a), fmt.Sprint(b)) })
	return slices.Concat(groups...)
}
