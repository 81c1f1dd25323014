package main

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const output = `cpu: Abacus
BenchmarkGet/keys=1/impl=otter-2     10  50 ns/op  90.00 hit%  0 allocs/op
BenchmarkGet/keys=1/impl=marrow-2    10  20 ns/op  100.0 hit%  0 allocs/op
BenchmarkGet/keys=1/impl=marrow-2    10  99 ns/op  100.0 hit%  0 allocs/op
BenchmarkGet/keys=1/impl=marrow-2    10  19 ns/op  100.0 hit%  0 allocs/op
BenchmarkGet/keys=2/impl=marrow      10  40 ns/op  1 allocs/op
BenchmarkGet/keys=2/impl=otter       10  60 ns/op
BenchmarkGet/keys=2/impl=mine        10  10 ns/op
BenchmarkGet/keys=3/impl=otter
--- SKIP: BenchmarkGet/keys=3/impl=otter
BenchmarkBytesPerKey/keys=1/impl=marrow-2  1  80 B/item  8 history-B/item
BenchmarkBytesPerKey/keys=1/impl=otter-2   1  160 B/item
BenchmarkBytesPerKey/keys=1/impl=valkey-2  1  80 B/item
BenchmarkHitRatio/trace=a/impl=marrow-2  1  50 hit%
BenchmarkHitRatio/trace=a/impl=otter-2   1  40 hit%
BenchmarkHitRatio/trace=b/impl=marrow-2  1  20 hit%
BenchmarkHitRatio/trace=b/impl=otter-2   1  24 hit%
PASS
`

const want = `### Get

Each cell: ns/op, and how many times faster marrow is.

| shape | marrow (allocs/op ≤ 0) | otter (≥ 2x) | mine |
| --- | --- | --- | --- |
| keys=1 | 20.0 | 50.0 (90 hit%), 2.50x | - |
| keys=2 | 40.0, 1 allocs/op **MISS** | 60.0, 1.50x **MISS** | 10.0, 0.25x |
| **geometric mean** | - | 1.94x | 0.25x |

### Bytes a key

Each cell: B/item, and marrow's as a share of it.

| shape | marrow | otter (≤ 0.5) | valkey (≤ 0.9) |
| --- | --- | --- | --- |
| keys=1 | 80.0 (8 history-B/item) | 160.0, 0.50 | 80.0, 1.00 **MISS** |

### Hit ratio

Each cell: hit%, and marrow's lead in points.

| shape | marrow | otter (mean ≥ +2) |
| --- | --- | --- |
| trace=a | 50.0 | 40.0, +10.00 |
| trace=b | 20.0 | 24.0, -4.00 |
| **mean** | 35.0 | 32.0, +3.00 (≥ +2) |
| **worst cell** | - | -4.00 (≥ -3) **MISS** |

Missed 4 of 8 checks against targets. CPU: Abacus.
`

func allTables(t *testing.T) []table {
	tables, err := pick(strings.Join(suiteNames(), ","))
	require.NoError(t, err)
	return tables
}

func TestRender(t *testing.T) {
	assert.Equal(t, want, render(parse(output), allTables(t), view{terse: true}))
}

const redisOutput = `cpu: Abacus
BenchmarkCommands/list/small/LLEN/list/impl=typed      1  5 ns/op
BenchmarkCommands/list/small/LLEN/list/impl=do         1  10 ns/op  20 resp-ns/op
BenchmarkCommands/list/small/LLEN/list/impl=redis      1  80 ns/op
BenchmarkCommands/list/small/LLEN/list/impl=miniredis  1  300 ns/op
BenchmarkCommands/list/large/LPOP/list/impl=typed      1  20 ns/op  1 allocs/op
BenchmarkCommands/list/large/LPOP/list/impl=do         1  40 ns/op  160 resp-ns/op  2 allocs/op
BenchmarkCommands/list/large/LPOP/list/impl=redis      1  80 ns/op
BenchmarkCommands/set/small/SCARD/set/impl=typed       1  20 ns/op
BenchmarkCommands/set/small/SCARD/set/impl=do          1  40 ns/op  40 resp-ns/op
BenchmarkCommands/set/small/SCARD/set/impl=redis       1  20 ns/op
BenchmarkCommands/bf/small/BF.CARD/bloom/impl=do       1  30 ns/op
BenchmarkServe/GET/impl=marrow-2  1  1.5 p99-ms  3000 req/s
BenchmarkServe/GET/impl=redis-2   1  2 io-threads  0.5 p99-ms  2000 req/s
`

func TestRenderAgainstRedis(t *testing.T) {
	text := render(parse(redisOutput), allTables(t), view{})
	assert.Contains(t, text, "| list | 2 | 8.00x | 4.00x | 1.41x | 0, 0 | 30.00x |\n")
	assert.Contains(t, text, "| set | 1 | 1.00x **MISS** | 0.50x | 0.50x | 0, 1 | - |\n")
	assert.Contains(t, text, "| **all** | 4 | 4.00x | 2.00x | 1.00x | 0, 1 | 30.00x |\n")
	assert.Contains(t, text, "| `SCARD set` | small | 20.0 | 20.0, 1.00x | 40.0, 0.50x **MISS** | - |\n\n")
	assert.Contains(t, text, "| GET | 3000 (1.5 p99-ms) **MISS** | 2000 (0.5 p99-ms) (2 io-threads), 1.50x |\n")
	assert.Contains(t, text, "Missed 3 of 10 checks")
	assert.NotContains(t, text, "| `LLEN list` | small")

	text = render(parse(redisOutput), allTables(t), view{each: true})
	assert.Contains(t, text, "| `LLEN list` | small | 80.0 | 5.00, 16.00x | 10.0, 8.00x | 300.0 |\n")
	assert.Contains(t, text, "| `BF.CARD bloom` | small | - | - | 30.0 | - |\n")
}

func TestRankingPutsTheWorstFirst(t *testing.T) {
	_, list, _ := strings.Cut(render(parse(output+redisOutput), allTables(t), view{worst: 3}), "| --- |\n| 0.25x")
	assert.True(t, strings.HasPrefix(list, " | Get | keys=2 | mine | - |\n"+
		"| 0.50x | Commands, do | `SCARD set`, small | redis | 1x |\n"+
		"| 1.00x | Bytes a key | keys=1 | valkey | 1.11x |\n\n"), list)
}

func TestTerseListsTheWorstFirst(t *testing.T) {
	lines := strings.Split(render(parse(redisOutput), []table{commandTable}, view{terse: true}), "\n")
	assert.Equal(t, "1.00x 0.50x 20.0 40.0 20.0 0/0 small SCARD set", strings.Join(strings.Fields(lines[1]), " "))
	assert.Equal(t, "4.00x 2.00x 20.0 40.0 80.0 1/2 large LPOP list", strings.Join(strings.Fields(lines[2]), " "))
}

func TestChartShowsTheClosestPeerAndLosses(t *testing.T) {
	file := filepath.Join(t.TempDir(), "ratios.svg")
	require.NoError(t, draw(parse(output+redisOutput).headlines(allTables(t)), file))
	svg, err := os.ReadFile(file)
	require.NoError(t, err)
	for _, text := range []string{"1.94x otter", "1.00x valkey", "Commands, typed: list", "8.00x redis", "Commands, Do", "1.50x redis"} {
		assert.Contains(t, string(svg), text)
	}
	assert.ErrorContains(t, draw(nil, file), "no ratio")
}

func TestSelection(t *testing.T) {
	chosen := regexp.MustCompile(selection{family: "set,hash", command: "hget,bf.add", size: "small", args: "timed field"}.filter())
	assert.Regexp(t, chosen, "BenchmarkCommands/hash/small/HGET/timed/field:@/")
	for _, shape := range []string{"hash/small/HGETALL/timed/field", "hash/large/HGET/timed/field", "hash/small/HGET/hash/field", "sorted-set/small/HGET/timed/field"} {
		assert.NotRegexp(t, chosen, "BenchmarkCommands/"+shape+"/")
	}
}

func TestPick(t *testing.T) {
	tables, err := pick("serve")
	require.NoError(t, err)
	assert.NotContains(t, render(parse(redisOutput), tables, view{each: true}), "LLEN")
	_, err = pick("serve,nothing")
	assert.ErrorContains(t, err, `"nothing" is not one of cache, `)
}

func TestEveryBenchmarkHasATable(t *testing.T) {
	files, err := filepath.Glob("../../*_test.go")
	require.NoError(t, err)
	var benchmarks, names []string
	for _, file := range files {
		source, err := os.ReadFile(file)
		require.NoError(t, err)
		for _, match := range regexp.MustCompile(`(?m)^func Benchmark(\w+)`).FindAllSubmatch(source, -1) {
			benchmarks = append(benchmarks, string(match[1]))
		}
	}
	for _, table := range allTables(t) {
		names = append(names, table.name)
	}
	assert.ElementsMatch(t, benchmarks, slices.Compact(names))
}
