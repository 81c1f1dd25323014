package main

import (
	"fmt"
	"slices"
	"strings"
)

// subject is the implementation that the others are compared with.
const subject = "marrow"

// A length is a -benchtime, for a full and for a quick run.
type length struct{ full, quick string }

var (
	// A fixed number of calls gives every cache the same garbage to collect.
	calls = length{"1000000x", "300000x"}
	brief = length{"200ms", "100ms"}
	once  = length{"1x", "1x"}
)

// A style says how a peer's figure is set against marrow's.
type style int

const (
	speedup  style = iota // peer / marrow, at least the target
	rate                  // marrow / peer, at least the target
	commands              // as speedup, summed up by group
	share                 // marrow / peer, at most the target
	points                // marrow - peer; the target is for the mean
	plain                 // no comparison
)

// A table shows one benchmark, which its neighbour may share.
type table struct {
	name, title string
	length      length
	style       style
	unit        string
	targets     goals    // by peer
	worst       goals    // by peer, for the lowest cell of a table of points
	ceilings    goals    // by unit, for marrow's own figures
	beside      []string // more units to show in each cell
}

type goals map[string]float64

var (
	getGoals     = goals{"otter": 2, "ristretto": 2, "theine": 2, "freecache": 2, "phuslu": 1.5}
	setGoals     = goals{"otter": 2, "phuslu": 1}
	zsetGoals    = goals{"bytedance": 2}
	bloomGoals   = goals{"bits_and_blooms": 2}
	noAllocation = goals{"allocs/op": 0}
)

// A suite is the tables that -suite picks by one name.
type suite struct {
	name   string
	tables []table
}

var suites = []suite{
	{"cache", []table{
		cacheTable("Get", "Get", getGoals, noAllocation),
		cacheTable("GetFull", "Get from a full cache that has been evicting", getGoals, noAllocation),
		cacheTable("GetTTL", "Get of keys with a TTL", goals{"otter": 1.7}, noAllocation),
		cacheTable("Set", "Set, overwriting", setGoals, nil),
		cacheTable("SetEvict", "Set while evicting", setGoals, nil),
		cacheTable("Mix", "75% Get, 25% Set", setGoals, nil),
	}},
	{"memory", []table{
		bytesTable("BytesPerKey", "Bytes a key", goals{"otter": 0.5, "valkey": 0.9}),
		bytesTable("BytesBigZSet", "Bytes a member of a big sorted set", goals{"valkey": 0.9}),
		bytesTable("BytesBigHash", "Bytes a field of a big hash", goals{"valkey": 1}),
		bytesTable("BytesBigSet", "Bytes a member of a big set", goals{"valkey": 1}),
		bytesTable("BytesSmallHash", "Bytes a field of small hashes", goals{"valkey": 1.05}),
		bytesTable("BytesSmallList", "Bytes an item of small lists", goals{"valkey": 1.05}),
	}},
	{"structures", []table{
		timeTable("ZSetAdd", "zset: add", zsetGoals),
		timeTable("ZSetUpdate", "zset: update", zsetGoals),
		timeTable("ZSetRank", "zset: rank", zsetGoals),
		timeTable("BloomAdd", "bloom: add", bloomGoals),
		timeTable("BloomHit", "bloom: lookup of present keys", bloomGoals),
		timeTable("BloomMiss", "bloom: lookup of absent keys", bloomGoals),
		{
			name: "BloomRate", title: "bloom: false positives at capacity", length: once, style: plain,
			unit: "measured/asked", beside: []string{"bits/key"}, ceilings: goals{"measured/asked": 1},
		},
		timeTable("HLLAdd", "hll: add of new items", goals{"axiomhq": 1}),
		timeTable("HLLAddAgain", "hll: add of items seen before", goals{"axiomhq": 1}),
		timeTable("HLLCount", "hll: an add and an uncached count", goals{"axiomhq": 20}),
	}},
	encodingSuite,
	limitSuite,
	remoteSuite,
	{"hits", []table{
		{
			name: "HitRatio", title: "Hit ratio", length: once, style: points,
			unit: "hit%", targets: goals{"otter": 2, "theine": 2}, worst: goals{"otter": -3},
		},
	}},
	typedSuite,
	{"commands", []table{commandTable}},
	luaSuite,
	respSuite,
	{"client", []table{
		{
			name: "Client", title: "go-redis over Dial, and over loopback TCP to the others", length: once, style: speedup,
			unit: "ns/op", targets: goals{"miniredis": 2, "redis": 2},
		},
	}},
	{"serve", []table{
		serveTable("Serve", "redis-benchmark, 50 clients", goals{"p99-ms": 1}),
		serveTable("ServePipelined", "redis-benchmark, 50 clients, pipelines of 16", nil),
	}},
	{"persist", persistTables},
	replicaSuite,
	tailsSuite,
}

func suiteNames() (names []string) {
	for _, s := range suites {
		names = append(names, s.name)
	}
	return names
}

// pick returns the tables of the suites in a list with commas.
func pick(list string) (tables []table, err error) {
	names := suiteNames()
	for name := range strings.SplitSeq(list, ",") {
		i := slices.Index(names, name)
		if i < 0 {
			return nil, fmt.Errorf("%q is not one of %s", name, strings.Join(names, ", "))
		}
		tables = append(tables, suites[i].tables...)
	}
	return tables, nil
}

func serveTable(name, title string, ceilings goals) table {
	return table{
		name: name, title: title, length: once, style: rate,
		unit: "req/s", beside: []string{"p99-ms", "io-threads"}, targets: goals{"redis": 1}, ceilings: ceilings,
	}
}

func timeTable(name, title string, targets goals) table {
	return table{name: name, title: title, length: brief, style: speedup, unit: "ns/op", targets: targets}
}

func cacheTable(name, title string, targets, ceilings goals) table {
	t := timeTable(name, title, targets)
	t.length, t.beside, t.ceilings = calls, []string{"hit%"}, ceilings
	return t
}

func bytesTable(name, title string, targets goals) table {
	return table{name: name, title: title, length: once, style: share, unit: "B/item", beside: []string{"history-B/item"}, targets: targets}
}
