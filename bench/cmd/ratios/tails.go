package main

var tailsSuite = suite{"tails", []table{
	latencyTable("Tails", "Every call of a cache's life"),
	{
		name: "Tails", title: "The collector's CPU time in that life", length: once, style: share,
		unit: "collector-s", targets: goals{"otter": 0.5},
	},
	latencyTable("Growth", "Every addition and removal in the keyspace or one value, with the collector off"),
	{
		name: "Growth", title: "The cost of an item at ten times the size", length: once, style: plain,
		unit: "growth", beside: []string{"smaller", "larger"},
	},
	{
		name: "TwoReaders", title: "Get from two goroutines", length: once, style: rate,
		unit: "Mreads/s", beside: []string{"x-for-a-map"}, targets: goals{"one_goroutine": 1.7},
	},
}}

func latencyTable(name, title string) table {
	return table{
		name: name, title: title, length: once, style: plain,
		unit: "p99.9-µs", beside: []string{"max-ms", "max-cpu-ms", "over-1ms", "seconds"}, ceilings: goals{"p99.9-µs": 100},
	}
}
