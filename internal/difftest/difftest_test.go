package difftest

import (
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/marrow/marrow/internal/num"
)

func TestPatterns(t *testing.T) {
	for text, want := range map[string][]string{
		`A [B|C]`:                      {"A", "A B", "A C"},
		`A (B C|2*D)`:                  {"A B C", "A D"},
		`A #(B C)<1,2>`:                {"A 1 B C", "A 2 B C B C"},
		`A m{-1..0}"(" {ab*2} 5-* * #`: {"A m-1( abab 5-* * #", "A m0( abab 5-* * #"},
		"p = x (Y Z)\nA {p}<2>":        {"A Y Z Y Z", "A Y Z x", "A x Y Z", "A x x"},
		"letter = q\nA {letter}*":      {"A", "A q", "A q q", "A q q q"},
	} {
		g, err := Parse(text)
		require.NoError(t, err, text)
		var got []string
		for _, args := range g.Samples(200) {
			got = append(got, strings.Join(args, " "))
		}
		assert.Equal(t, want, slices.Compact(slices.Sorted(slices.Values(got))), text)
	}
}

func TestBadGrammarsAreRefused(t *testing.T) {
	for _, text := range []string{"", "A (B", "A ]", "A {nope}", "A {", `A "\q"`, "A (B)<3,1>", "A ~ loose", "A ~ near x", "skip (\nA", "p = |\nA"} {
		_, err := Parse(text)
		assert.Error(t, err, text)
	}
}

func TestRules(t *testing.T) {
	for _, c := range []struct {
		rules, want, got string
		equal            bool
	}{
		{"", "*2 +a +b", "*2 +b +a", false},
		{"", "$-1", "*-1", false},
		{"", ":1", "$1 1", false},
		{"~ unordered", "*2 +a +b", "*2 +b +a", true},
		{"~ unordered", "*1 *2 +a +b", "*1 *2 +b +a", false},
		{"~ pairs", "*4 +a :1 +b :2", "*4 +b :2 +a :1", true},
		{"~ pairs", "*4 +a :1 +b :2", "*4 +b :1 +a :2", false},
		{"~ shape", "*1 +a", "*1 +b", true},
		{"~ shape", "*1 +a", "*2 +a +a", false},
		{"~ any", "-ERR", ":1", false},
		{"~ near 5", ":10", ":15", true},
		{"~ near 5", ":10", ":16", false},
		{"~ near 5 at idle", "*4 +n :1 +idle :1", "*4 +n :1 +idle :2", true},
		{"~ near 5 at idle", "*4 +n :1 +idle :1", "*4 +n :2 +idle :1", false},
		{"~ type at 0 ~ unordered at 1", "*2 +0 *2 +a +b", "*2 +9 *2 +b +a", true},
		{"~ close", ",2.584527741216468", ",2.5845277412164682", true},
	} {
		frames := func(text string) value {
			v, err := parse([]byte(strings.ReplaceAll(text+" ", " ", "\r\n")))
			require.NoError(t, err)
			return v
		}
		assert.Equal(t, c.equal, mustRules(c.rules).equal(frames(c.want), frames(c.got)), "%+v", c)
	}
}

// A twin is a second Redis in the place of the server under test, which may be made to misbehave.
type twin struct {
	*Redis
	fault func(args []string) []string
}

func (s twin) Do(now time.Time, args []string) ([]byte, []Event) {
	args = s.fault(slices.Clone(args))
	if len(args) == 5 && strings.EqualFold(args[0], "SET") && strings.EqualFold(args[3], "EX") {
		// A transcript is replayed later, and Redis cannot be given the time of its recording.
		if seconds, ok := num.ParseInt(args[4]); ok && 0 < seconds && seconds < 1<<40 {
			args[3], args[4] = "PXAT", strconv.FormatInt(now.UnixMilli()+1000*seconds, 10)
		}
	}
	e := s.ask(call{Args: args})
	return e.Reply, e.Events
}

func (twin) Close() {}

func TestFaultsAreFoundShrunkAndReplayed(t *testing.T) {
	g, err := Parse(`
		3*SADD {set} {member}+
		SPOP {set} [{0..1}] ~ pop ~ verbatim
		SET {string} {value} [EX {secs}]
		BLPOP {list} {timeout}`)
	require.NoError(t, err)
	other := StartRedis(t)
	swapping := func(from, to string) Opener {
		return func(s Setup) Server {
			other.reset(s)
			return twin{other, func(args []string) []string {
				if i := slices.Index(args, from); i >= 0 {
					args[i] = to
				}
				return args
			}}
		}
	}
	run := Run{Redis: StartRedis(t), Open: swapping("", ""), Grammar: Mix([]*Grammar{g}), Episodes: 4}
	reports, transcript := run.Do()
	require.Empty(t, reports)

	path := filepath.Join(t.TempDir(), "transcript")
	require.NoError(t, transcript.Save(path))
	transcript, err = Load(path)
	require.NoError(t, err)
	assert.Empty(t, transcript.Replay(run.Open))

	run.Open = swapping("EX", "PX") // shows only in the final contents
	assert.NotEmpty(t, transcript.Replay(run.Open))
	reports, _ = run.Do()
	require.Len(t, reports, 1)
	assert.Regexp(t, `^seed .*\n  SET .* EX \d+\n  PEXPIRETIME `, reports[0])
}

func FuzzParsers(f *testing.F) {
	f.Add("p = 2*a {1..3}\nA [B|C] #({p} \"x\")<1,2> ~ near 5 at idle")
	f.Add("%1\r\n$1\r\na\r\n*2\r\n:1\r\n_\r\n")
	f.Fuzz(func(t *testing.T, text string) {
		g, err := Parse(text)
		assert.Equal(t, err == nil, g != nil)
		if v, err := parse([]byte(text)); err == nil {
			assert.True(t, rules{}.equal(v, v))
		}
	})
}
