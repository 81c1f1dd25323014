package main

import (
	"flag"
	"regexp"
	"strings"
)

// A selection picks cases of the commands suite, and what to do with them.
type selection struct{ family, command, size, args, sides, profile string }

func (s *selection) declare() {
	flag.StringVar(&s.family, "family", "", "run only the commands of the families in this `list`, such as hash,sorted-set")
	flag.StringVar(&s.command, "command", "", "run only the commands in this `list`, such as hget,hset")
	flag.StringVar(&s.size, "size", "", "run only commands, at the sizes in this `list` of small, threshold and large")
	flag.StringVar(&s.args, "args", "", "run only the commands whose arguments in testdata/commands.txt contain this `text`")
	flag.StringVar(&s.sides, "sides", "typed,do,redis,miniredis", "time commands on only the sides in this `list`")
	flag.StringVar(&s.profile, "profile", "", "write to `file` a CPU profile of the first chosen command on the first of -sides, typed or do")
}

func (s selection) narrows() bool { return s.family+s.command+s.size+s.args+s.profile != "" }

// filter returns a pattern for the names of the chosen cases.
func (s selection) filter() string {
	oneOf := func(list string) string {
		if list == "" {
			return "[^/]+/"
		}
		return "(?i:" + strings.ReplaceAll(regexp.QuoteMeta(list), ",", "|") + ")/"
	}
	return "^Benchmark" + commandTable.name + "/" + oneOf(s.family) + oneOf(s.size) + oneOf(s.command) +
		".*" + regexp.QuoteMeta(strings.Join(strings.Fields(s.args), "/"))
}
