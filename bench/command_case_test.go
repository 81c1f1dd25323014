package bench

import (
	_ "embed"
	"iter"
	"slices"
	"strconv"
	"strings"
)

//go:embed testdata/commands.txt
var caseFile string

const largestBatch = 32 // a small collection stays compact with so many more items

var (
	connGroups = []string{"subscriptions", "transactions", "scripting"}
	containers = []string{"object", "pubsub", "script", "xgroup", "xinfo"}
)

// A commandCase is one line of the file of cases, at one scale.
type commandCase struct {
	group, line string
	scale       scale
	steps       []step
	command     string // the timed one, as INFO commandstats names it
	shape       string
	batch       int // the most times that a step may run before the next
}

type step struct {
	args  []string
	timed bool
}

// commandCases returns every case, with a large twin if that would differ.
func commandCases() (cases []commandCase) {
	group := ""
	for line := range strings.Lines(caseFile) {
		switch line = strings.TrimSpace(line); {
		case line == "" || line[0] == '#':
		case line[0] == '[':
			group = strings.Trim(line, "[]")
		default:
			small := parseCase(group, line, scales[0])
			if cases = append(cases, small); small.sized() {
				cases = append(cases, parseCase(group, line, scales[1]))
			}
		}
	}
	return cases
}

func parseCase(group, line string, s scale) commandCase {
	c, separator := commandCase{group: group, line: line, scale: s, batch: largestBatch}, ";"
	if strings.Contains(line, ",") {
		c.batch, separator = 1, ","
	}
	for call := range strings.SplitSeq(line, separator) {
		words := strings.Fields(call)
		next := step{timed: words[0] == strings.ToUpper(words[0])}
		for _, word := range words {
			next.args = append(next.args, s.expand(word)...)
		}
		if c.steps = append(c.steps, next); next.timed && c.command == "" {
			c.command, c.shape = commandName(words), group+"/"+s.name+"/"+strings.Join(words, "/")
		}
	}
	return c
}

func commandName(args []string) string {
	name := strings.ToLower(args[0])
	if slices.Contains(containers, name) {
		name += "|" + strings.ToLower(args[1])
	}
	return name
}

func (c commandCase) needsConn() bool { return slices.Contains(connGroups, c.group) }

// words returns the distinct arguments as written, with every key:N as "key:".
func (c commandCase) words() (words []string) {
	for call := range strings.SplitSeq(strings.ReplaceAll(c.line, ",", ";"), ";") {
		for _, word := range strings.Fields(call)[1:] {
			if strings.HasPrefix(word, "key:") {
				word = "key:"
			}
			if !slices.Contains(words, word) {
				words = append(words, word)
			}
		}
	}
	return words
}

// sized reports whether the scale makes a difference.
func (c commandCase) sized() bool {
	other := scale{items: 1}
	return slices.ContainsFunc(c.words(), func(word string) bool {
		return !slices.Equal(c.scale.expand(word), other.expand(word)) ||
			!slices.EqualFunc(c.scale.build(word), other.build(word), slices.Equal)
	})
}

// data returns the calls that empty a server and make the case's keys.
func (c commandCase) data() [][]string {
	calls := [][]string{{"FLUSHALL"}}
	for _, word := range c.words() {
		calls = append(calls, c.scale.build(word)...)
	}
	return calls
}

// turn yields each step of one cycle as a batch of calls, which the next overwrites.
// The serial number of the last call is kept in *serial.
func (c commandCase) turn(serial *int) iter.Seq2[[][]string, bool] {
	return func(yield func(calls [][]string, timed bool) bool) {
		first, calls := *serial+1, make([][]string, c.batch)
		*serial += c.batch
		for _, s := range c.steps {
			for i := range calls {
				calls[i] = s.numbered(first + i)
			}
			if !yield(calls, s.timed) {
				return
			}
		}
	}
}

func (s step) numbered(serial int) []string {
	// A payload has a zero byte, and may have a # by chance.
	if !slices.ContainsFunc(s.args, func(arg string) bool { return strings.Contains(arg, "#") && !strings.Contains(arg, "\x00") }) {
		return s.args
	}
	args := make([]string, len(s.args))
	for i, arg := range s.args {
		args[i] = strings.ReplaceAll(arg, "#", strconv.Itoa(serial))
	}
	return args
}
