package main

import (
	"os"
	"path/filepath"
	"regexp"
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

func TestRender(t *testing.T) { assert.Equal(t, want, render(parse(output), allTables(t), false)) }

const redisOutput = `cpu: Abacus
BenchmarkDo/list/small/LLEN/list/impl=marrow-2    1  10 ns/op  20 resp-ns/op
BenchmarkDo/list/small/LLEN/list/impl=redis-2     1  80 ns/op
BenchmarkDo/list/large/LPOP/list/impl=marrow-2    1  40 ns/op  160 resp-ns/op
BenchmarkDo/list/large/LPOP/list/impl=redis-2     1  80 ns/op
BenchmarkDo/set/small/SCARD/set/impl=marrow-2     1  40 ns/op  40 resp-ns/op
BenchmarkDo/set/small/SCARD/set/impl=redis-2      1  20 ns/op
BenchmarkServe/GET/impl=marrow-2  1  1.5 p99-ms  3000 req/s
BenchmarkServe/GET/impl=redis-2   1  2 io-threads  0.5 p99-ms  2000 req/s
`

func TestRenderAgainstRedis(t *testing.T) {
	text := render(parse(redisOutput), allTables(t), false)
	assert.Contains(t, text, "| list | 2 | 4.00x | 1.41x | 2.00x, `LPOP list`, large |\n")
	assert.Contains(t, text, "| **all** | 3 | 2.00x | 1.00x | 0.50x, `SCARD set`, small |\n")
	assert.Contains(t, text, "| `SCARD set` | small | 20.0 | 40.0, 0.50x **MISS** | 40.0, 0.50x |\n"+
		"| `LPOP list` | large | 80.0 | 40.0, 2.00x | 160.0, 0.50x |\n\n")
	assert.Contains(t, text, "| GET | 3000 (1.5 p99-ms) **MISS** | 2000 (0.5 p99-ms) (2 io-threads), 1.50x |\n")
	assert.Contains(t, text, "Missed 2 of 5 checks")
	assert.NotContains(t, text, "LLEN")
	assert.Contains(t, render(parse(redisOutput), allTables(t), true), "| `LLEN list` | small | 80.0 | 10.0, 8.00x | 20.0, 4.00x |\n")
}

func TestPick(t *testing.T) {
	tables, err := pick("serve")
	require.NoError(t, err)
	assert.NotContains(t, render(parse(redisOutput), tables, true), "LLEN")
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
	assert.ElementsMatch(t, benchmarks, names)
}
