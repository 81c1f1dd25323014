package difftest

import (
	"math"
	"math/rand/v2"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

const callsPerEpisode = 60

// A call is a command, with the rules by which its reply is compared.
type call struct {
	Args  []string
	Rules string
}

var plainWord = regexp.MustCompile(`^[!#-&(-\[\]-~]+$`)

// String is in the syntax of redis-cli.
func (c call) String() string {
	words := slices.Clone(c.Args)
	for i, word := range words {
		if !plainWord.MatchString(word) {
			words[i] = strconv.Quote(word)
		}
	}
	return strings.Join(words, " ")
}

func (c call) name() string { return strings.ToUpper(c.Args[0]) }

func newCall(args ...string) call { return call{Args: args} }

// Episode returns the calls of one episode, valid and not.
func (g *Grammar) Episode(r *rand.Rand) (calls [][]string) {
	for _, c := range g.episode(r) {
		calls = append(calls, c.Args)
	}
	return calls
}

func (g *Grammar) episode(r *rand.Rand) (calls []call) {
	for _, l := range g.setup {
		if r.IntN(5) > 0 {
			calls = l.draw(r, calls, false)
		}
	}
	one := func() { calls = pick(r, g.lines).draw(r, calls, r.IntN(5) == 0) }
	for range callsPerEpisode {
		if !g.mixed || r.IntN(10) > 0 {
			one()
			continue
		}
		calls = append(calls, newCall("MULTI"))
		for range r.IntN(5) {
			one()
		}
		calls = append(calls, newCall("EXEC"))
	}
	return calls
}

// draw appends a call, unless it turns out to be one that must not be sent.
func (l *line) draw(r *rand.Rand, calls []call, invalid bool) []call {
	args := l.pattern(r, nil)
	if invalid && len(args) > 0 && !mustRules(l.rules).has("verbatim") {
		for range 1 + r.IntN(4)/3 { // two faults show which is found first
			args = mutate(r, args, l.grammar.pools["junk"])
		}
	}
	text := strings.Join(args, " ")
	skipped := slices.ContainsFunc(l.grammar.skips, func(skip *regexp.Regexp) bool { return skip.MatchString(text) })
	if len(args) == 0 || skipped || expiresSoon(args) && !l.grammar.brief || endless(args) {
		return calls
	}
	return append(calls, call{Args: args, Rules: l.rules})
}

func mutate(r *rand.Rand, args []string, junk pattern) []string {
	if len(args) == 1 {
		return junk(r, args)
	}
	i, j := 1+r.IntN(len(args)-1), 1+r.IntN(len(args)-1)
	switch r.IntN(9) {
	case 0:
		return slices.Delete(args, i, i+1)
	case 1:
		return args[:i]
	case 2:
		return slices.Insert(args, j, args[i])
	case 3:
		return append(args, args[i:min(i+2, len(args))]...)
	case 4:
		args[i], args[j] = args[j], args[i]
	case 5:
		args[0], args[i] = strings.ToLower(args[0]), strings.ToLower(args[i])
	case 6:
		return junk(r, args)
	default:
		return slices.Replace(args, i, i+1, junk(r, nil)...)
	}
	return args
}

// The units, in milliseconds, of the TTL that follows an option or that is a command's second argument.
var (
	optionUnits  = map[string]int64{"EX": 1000, "PX": 1}
	commandUnits = map[string]int64{"EXPIRE": 1000, "SETEX": 1000, "HEXPIRE": 1000, "PEXPIRE": 1, "PSETEX": 1, "HPEXPIRE": 1, "RESTORE": 1}
)

// expiresSoon reports whether a call may set a TTL of under a minute.
func expiresSoon(args []string) bool {
	for i := 2; i < len(args); i++ {
		unit := optionUnits[strings.ToUpper(args[i-1])]
		if i == 2 {
			unit = commandUnits[strings.ToUpper(args[0])]
		}
		if n := integer(args[i]); unit > 0 && n > 0 && n < 60_000/unit {
			return true
		}
	}
	return false
}

// endless reports whether a call asks for so many random members that Redis would run out of memory.
func endless(args []string) bool {
	if len(args) < 3 || !strings.Contains(strings.ToUpper(args[0]), "RAND") {
		return false
	}
	n := integer(args[2])
	return n < -10_000 && n > math.MinInt64
}
