package bench

import (
	"bytes"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/tidwall/redcon"

	"github.com/marrow/marrow/internal/resp"
	"github.com/marrow/marrow/store/command"
)

const pipelined = 16

// A wireJob is the same work done by marrow and by redcon, so many times in a call.
type wireJob struct {
	name           string
	times          int
	marrow, redcon func(i int) int
}

// parsing counts the bytes in the arguments of a pipeline, which each side first copies in, as from a socket.
func parsing(name string, args ...string) wireJob {
	pipeline := bytes.Repeat(appendCall(nil, args), pipelined)
	var parser resp.Parser
	var buffer []byte
	var parsed [][]byte
	limits := &resp.Limits{Bulk: 512 << 20, Request: 1 << 30}
	return wireJob{"parse/" + name, pipelined, func(int) (n int) {
		for rest := pipeline; len(rest) > 0; {
			read := copy(parser.Space(), rest)
			parser.Fill(read)
			for rest = rest[read:]; ; {
				args := must(parser.Next(limits))
				if len(args) == 0 {
					break
				}
				n += totalLength(slices.Values(args))
			}
		}
		return n
	}, func(int) (n int) {
		buffer = append(buffer[:0], pipeline...)
		for rest := buffer; len(rest) > 0; {
			var err error
			_, parsed, _, rest, err = redcon.ReadNextCommand(rest, parsed[:0])
			check(err)
			for _, arg := range parsed {
				n += len(arg)
			}
		}
		return n
	}}
}

func wireJobs() []wireJob {
	key, value, long := text(1, usualSize.key), text(2, usualSize.value), strings.Repeat("v", 10_000)
	hundred := slices.Repeat([]string{key}, 100)
	var out []byte
	keep := func(b []byte) int { out = b[:0]; return len(b) }
	bulk := func(name, value string) wireJob {
		return wireJob{"encode/" + name, 1,
			func(int) int { return keep(command.Bulk(value).AppendRESP(out, 2)) },
			func(int) int { return keep(redcon.AppendBulkString(out, value)) }}
	}
	array := command.Strings(hundred...)
	return []wireJob{
		parsing("GET", "GET", key), parsing("SET", "SET", key, value), parsing("SET=10kB", "SET", key, long),
		parsing("MGET=100", append([]string{"MGET"}, hundred...)...),
		bulk("bulk", value), bulk("bulk=10kB", long),
		{"encode/integer", 1,
			func(i int) int { return keep(command.Int(int64(i%10_000)).AppendRESP(out, 2)) },
			func(i int) int { return keep(redcon.AppendInt(out, int64(i%10_000))) }},
		{"encode/float", 1,
			func(i int) int { return keep(command.Float(float64(i%10_000)/4).AppendRESP(out, 2)) },
			func(i int) int { return keep(redcon.AppendBulkFloat(out, float64(i%10_000)/4)) }},
		{"encode/array=100", 1, func(int) int { return keep(array.AppendRESP(out, 2)) }, func(int) int {
			b := redcon.AppendArray(out, len(hundred))
			for _, item := range hundred {
				b = redcon.AppendBulkString(b, item)
			}
			return keep(b)
		}},
	}
}

func BenchmarkRESP(b *testing.B) {
	heap := newCollector(b)
	for _, job := range wireJobs() {
		compare(b, job.name, []string{"marrow", "redcon"}, func(*testing.B) []figures {
			rounds, _ := pace(3, 0)
			return interleave(rounds,
				func() figures { return timeOperation(job.marrow, heap)(job.times) },
				func() figures { return timeOperation(job.redcon, heap)(job.times) })
		})
	}
}

func TestWireJobsAgree(t *testing.T) {
	for _, job := range wireJobs() {
		assert.Equal(t, job.redcon(1234), job.marrow(1234), job.name)
	}
}
