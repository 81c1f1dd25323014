package bench

import (
	_ "embed"
	"iter"
	"math/bits"
	"slices"
	"strconv"
	"strings"
)

//go:embed testdata/commands.txt
var caseFile string

const (
	largestBatch = 32         // a small collection stays compact with so many more items
	firstSerial  = 10_000_000 // so that every # has the same length
)

var (
	connFamilies   = []string{"subscriptions", "transactions", "scripting"}
	moduleFamilies = []string{"bf", "cf"} // Redis has the filters only as a module
	containers     = []string{"object", "pubsub", "script", "xgroup", "xinfo"}
)

// A commandCase is one line of the file of cases, at one scale.
type commandCase struct {
	family, line string
	scale        scale
	steps        []step
	words        []string // the distinct arguments as written, with a payload as its key and every key:N as "key:"
	command      string   // the timed one, as INFO commandstats names it
	shape        string
	batch        int // the most times that a step may run before the next
}

type step struct {
	args    []string
	varying []int // the arguments that differ in each turn
	timed   bool
}

// commandCases returns the cases at a scale. Those that have no size count as small.
func commandCases(s scale) (cases []commandCase) {
	family := ""
	for line := range strings.Lines(caseFile) {
		switch line = strings.TrimSpace(line); {
		case line == "" || line[0] == '#':
		case line[0] == '[':
			family = strings.Trim(line, "[]")
		default:
			if c := parseCase(family, line, s); s == small || slices.ContainsFunc(c.words, sized) {
				cases = append(cases, c)
			}
		}
	}
	return cases
}

func parseCase(family, line string, s scale) commandCase {
	c, separator := commandCase{family: family, line: line, scale: s, batch: largestBatch}, ";"
	if strings.Contains(line, ",") {
		c.batch, separator = 1, ","
	}
	for call := range strings.SplitSeq(line, separator) {
		words := strings.Fields(call)
		next := step{args: words, timed: words[0] == strings.ToUpper(words[0])}
		if c.steps = append(c.steps, next); next.timed && c.command == "" {
			c.command, c.shape = commandName(words), family+"/"+s.name+"/"+strings.Join(words, "/")
		}
		for _, word := range words[1:] {
			c.note(word)
		}
	}
	if c.scale.items == 0 {
		c.scale.items = thresholds["key:"]
	}
	return c
}

// note records an argument. The first key with a threshold gives its size to a scale that has none.
func (c *commandCase) note(word string) {
	if key, ok := payloadOf(word); ok {
		word = key
	} else if strings.HasPrefix(word, "key:") {
		word = "key:"
	}
	if !slices.Contains(c.words, word) {
		c.words = append(c.words, word)
	}
	if c.scale.items == 0 {
		c.scale.items = thresholds[kindOfKey(word)]
	}
}

// payloadOf returns the key of a word such as $dump.hash.
func payloadOf(word string) (key string, ok bool) {
	kind, key, _ := strings.Cut(word, ".")
	return key, kind == "$dump" || kind == "$chunk"
}

func commandName(args []string) string {
	name := strings.ToLower(args[0])
	if slices.Contains(containers, name) {
		name += "|" + strings.ToLower(args[1])
	}
	return name
}

func (c commandCase) needsConn() bool { return slices.Contains(connFamilies, c.family) }
func (c commandCase) inRedis() bool   { return !slices.Contains(moduleFamilies, c.family) }

// resolved returns the case with its $words spelled out, and its payloads taken from a key's value.
func (c commandCase) resolved(payload func(key string) []string) commandCase {
	steps := make([]step, len(c.steps))
	for i, s := range c.steps {
		next := step{timed: s.timed}
		for _, word := range s.args {
			if key, ok := payloadOf(word); ok {
				next.args = append(next.args, payload(key)...)
				continue
			}
			for _, arg := range c.scale.expand(word) {
				if arg == "$id" || strings.ContainsAny(arg, "#@%") {
					next.varying = append(next.varying, len(next.args))
				}
				next.args = append(next.args, arg)
			}
		}
		steps[i] = next
	}
	c.steps = steps
	return c
}

// turn yields each step of one cycle with a batch of its calls, which the next overwrites.
// The count of calls so far is kept in *serial.
func (c commandCase) turn(serial *int) iter.Seq2[step, [][]string] {
	return func(yield func(step, [][]string) bool) {
		first, calls := firstSerial+*serial, make([][]string, c.batch)
		*serial += c.batch
		for _, s := range c.steps {
			for i := range calls {
				calls[i] = s.numbered(first+i, c.scale.items)
			}
			if !yield(s, calls) {
				return
			}
		}
	}
}

func (s step) numbered(serial, items int) []string {
	if len(s.varying) == 0 {
		return s.args
	}
	args := slices.Clone(s.args)
	for _, i := range s.varying {
		arg := args[i]
		if arg == "$id" {
			args[i] = entryID(scatter(serial, items))
			continue
		}
		at, n := strings.IndexAny(arg, "#@%"), serial
		switch arg[at] {
		case '@':
			n = scatter(serial, items)
		case '%':
			n = scatter(-serial, items)
		}
		var digits [20]byte
		args[i] = arg[:at] + string(strconv.AppendInt(digits[:0], int64(n), 10)) + arg[at+1:]
	}
	return args
}

// scatter maps a number to one below n that looks random.
func scatter(i, n int) int {
	x := uint64(i) * 0x9e3779b97f4a7c15
	index, _ := bits.Mul64((x^x>>32)*0x9e3779b97f4a7c15, uint64(n))
	return int(index)
}
