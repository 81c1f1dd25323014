package resp

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/marrow/marrow/internal/testenv"
)

var roomy = Limits{Bulk: 512 << 20, Request: 1 << 30}

// parse feeds input to p in pieces of at most step bytes.
func parse(p *Parser, limits Limits, input string, step int) (requests [][]string, err error) {
	for input != "" {
		n := copy(p.Space(), input[:min(step, len(input))])
		p.Fill(n)
		input = input[n:]
		for {
			args, err := p.Next(&limits)
			if err != nil {
				return requests, err
			}
			if args == nil {
				break
			}
			p.Peek(make([]string, 0, 4)) // which must change nothing
			kept := make([]string, len(args))
			for i, arg := range args {
				kept[i] = strings.Clone(arg)
			}
			requests = append(requests, kept)
		}
	}
	return requests, nil
}

func multibulk(args ...string) string {
	var b strings.Builder
	fmt.Fprintf(&b, "*%d\r\n", len(args))
	for _, arg := range args {
		fmt.Fprintf(&b, "$%d\r\n%s\r\n", len(arg), arg)
	}
	return b.String()
}

var accepted = map[string][]string{
	"*2\r\n$3\r\nGET\r\n$0\r\n\r\n":     {"GET", ""},
	"*0\r\n*-10\r\n\r\n  \nPING\n":      {"PING"},
	"*1\rx$4\rxPINGxx":                  {"PING"},
	`echo "a\x41\n\q\xzz\a\b"` + "\r\n": {"echo", "aA\nqxzz\a\b"},
	`'a\'b\n' '' a"b c"` + "\n":         {`a'b\n`, "", "ab c"},
	"\va\fb \"c\"\vd\re\n":              {"a\fb", "c", "d", "e"},
	"SET k \"HTTP/1.1\"\r\n":            {"SET", "k", "HTTP/1.1"},
	multibulk("GET", "/", "HTTP/1.1"):   {"GET", "/", "HTTP/1.1"},
	"*2147483647\r\n$536870912\r\n":     nil,
	"*1\r\nfoo":                         nil,
}

var refused = map[string]error{
	"*2147483648\r\n":        errCount,
	"*+1\r\n":                errCount,
	"*01\r\n":                errCount,
	"*\r\n":                  errCount,
	"*1\r\n$-1\r\n":          errBulk,
	"*1\r\n$04\r\n":          errBulk,
	"*1\r\n$536870913\r\n":   errBulk,
	"*1\r\nfoo\r\n":          ProtocolError("expected '$', got 'f'"),
	"*1\r\n\r\n":             ProtocolError("expected '$', got ' '"),
	"a \"b\"c\n":             errQuotes,
	"a 'b\n":                 errQuotes,
	"a \"b\\\n":              errQuotes,
	"a\x00\n":                errZeroByte,
	"GET /' HTTP/1.1\r\n":    ErrHTTP,
	"PRI * HTTP/2.0\r\n":     ErrHTTP,
	"hOST: a\r\n":            ErrHTTP,
	multibulk("post", "any"): ErrHTTP,
}

func TestRequests(t *testing.T) {
	for _, step := range []int{1, 3, 1000} {
		for input, want := range accepted {
			got, err := parse(new(Parser), roomy, input, step)
			require.NoError(t, err, "%q", input)
			if want == nil {
				assert.Empty(t, got, "%q", input)
			} else {
				assert.Equal(t, [][]string{want}, got, "%q", input)
			}
		}
		for input, want := range refused {
			got, err := parse(new(Parser), roomy, "PING\n"+input, step)
			assert.Equal(t, want, err, "%q", input)
			assert.Len(t, got, 1, "%q", input)
		}
	}
}

func TestLimits(t *testing.T) {
	long := strings.Repeat("1", MaxLine)
	stranger, tight := roomy, roomy
	stranger.Stranger, tight.Request = true, 1000
	for _, c := range []struct {
		limits Limits
		input  string
		want   error
	}{
		{roomy, long + "\n", nil},
		{roomy, long + "1\n", errInlineLine},
		{roomy, "*" + long, errCountLine},
		{roomy, "*1\r\n$" + long, errBulkLine},
		{stranger, "*10\r\n$16384\r\n", nil},
		{stranger, "*11\r\n", errCountStranger},
		{stranger, "*1\r\n$16385\r\n", errBulkStranger},
		{tight, strings.Repeat(multibulk(long[:900]), 9), nil},
		{tight, multibulk(long[:1000]), ErrTooLarge},
		{tight, "*1\r\n$100000\r\n" + long, ErrTooLarge},
		{tight, multibulk(make([]string, 50)...), ErrTooLarge},
	} {
		for _, step := range []int{1, 1 << 20} {
			_, err := parse(new(Parser), c.limits, c.input, step)
			assert.Equal(t, c.want, err, "%.20q", c.input)
		}
	}
}

func TestRandomRequestsSurviveAnySplit(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	for range 30 {
		var want [][]string
		var input strings.Builder
		for range 30 {
			args := make([]string, 1+rng.IntN(1<<rng.IntN(6)))
			for i := range args {
				args[i] = strings.Repeat("\r\n$*"[rng.IntN(4):], rng.IntN(1<<rng.IntN(15)))
			}
			want = append(want, args)
			input.WriteString(multibulk(args...))
		}
		got, err := parse(new(Parser), roomy, input.String(), 1+rng.IntN(16<<rng.IntN(14)))
		require.NoError(t, err)
		require.True(t, assert.ObjectsAreEqual(want, got))
	}
}

func TestPeekGivesTheKeysToCome(t *testing.T) {
	for _, last := range []string{"", "GET c\r\n", "*2\r\n$3\r\nGET\r\n$1\r\nc\r", "*1\r\n$-1\r\n"} {
		var p Parser
		p.Fill(copy(p.Space(), multibulk("GET", "now")+multibulk("SET", "a", "v")+multibulk("PING")+multibulk("GET", "b")+last))
		_, err := p.Next(&roomy)
		require.NoError(t, err)
		keys, requests := p.Peek(make([]string, 0, 8))
		assert.Equal(t, []string{"a", "b"}, keys)
		assert.Equal(t, 3, requests)
		keys, requests = p.Peek(make([]string, 0, 1))
		assert.Equal(t, []string{"a"}, keys)
		assert.Equal(t, 1, requests)
	}
}

// Work is counted as the bytes that Space makes the parser go over again.
func TestTrickledRequestIsParsedInLinearTime(t *testing.T) {
	input := "PING\n" + multibulk(make([]string, 100_000)...)
	var p Parser
	again := 0
	for i := range len(input) {
		before := p.next - p.start
		p.Space()[0] = input[i]
		again += before - (p.next - p.start)
		p.Fill(1)
		if _, err := p.Next(&roomy); err != nil {
			require.NoError(t, err)
		}
	}
	assert.Zero(t, p.Buffered())
	assert.Less(t, again, 3*len(input))
}

func TestMemoryFollowsTheBytesThatArrived(t *testing.T) {
	var p Parser
	_, err := parse(&p, roomy, "*2000000000\r\n$500000000\r\n"+strings.Repeat("x", 100_000), 1000)
	require.NoError(t, err)
	assert.Less(t, cap(p.buf), 400_000)
	assert.Less(t, cap(p.args), 10)
}

func TestMemoryComesBackAfterALargeRequest(t *testing.T) {
	var p Parser
	before := testenv.LiveHeap()
	for _, args := range [][]string{{"a", "b", strings.Repeat("x", 8<<20)}, make([]string, 100_000)} {
		_, err := parse(&p, roomy, multibulk(args...), 1<<20)
		require.NoError(t, err)
		p.Space()
	}
	assert.Less(t, testenv.LiveHeap()-before, int64(200<<10))
	assert.Equal(t, keptSize, cap(p.buf))
}

func FuzzSplitChangesNothing(f *testing.F) {
	for input := range accepted {
		f.Add(input, uint8(1))
	}
	for input := range refused {
		f.Add(input, uint8(2))
	}
	f.Fuzz(func(t *testing.T, input string, step uint8) {
		want, wantErr := parse(new(Parser), roomy, input, len(input))
		got, err := parse(new(Parser), roomy, input, int(step)+1)
		require.Equal(t, wantErr, err)
		require.Equal(t, want, got)
		for _, args := range want {
			again, err := parse(new(Parser), roomy, multibulk(args...), int(step)+1)
			require.NoError(t, err)
			require.Equal(t, [][]string{args}, again)
		}
	})
}

func pipelineOfSets() (run func()) {
	input := strings.Repeat(multibulk("SET", "key:000000012345", "xxx"), 16)
	var p Parser
	return func() {
		p.Fill(copy(p.Space(), input))
		for args, _ := p.Next(&roomy); args != nil; {
			args, _ = p.Next(&roomy)
		}
	}
}

func TestParsingAllocatesNothing(t *testing.T) {
	assert.Zero(t, testing.AllocsPerRun(100, pipelineOfSets()))
}

func BenchmarkSixteenSets(b *testing.B) {
	run := pipelineOfSets()
	for b.Loop() {
		run()
	}
}
