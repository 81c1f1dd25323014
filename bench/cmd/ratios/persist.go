package main

var persistTables = []table{
	{
		name: "SaveAndLoad", title: "Save, load, and replay of a log", length: once, style: speedup,
		unit: "ms", beside: []string{"MB", "compressed"}, targets: goals{"redis": 2},
	},
	{
		name: "LoggedWrites", title: "Logged writes from 50 goroutines or clients", length: once, style: rate,
		unit: "writes/s", beside: []string{"io-threads"}, targets: goals{"redis": 2, "buntdb": 2},
	},
	{
		name: "LoggedWritesAlone", title: "Logged writes from one goroutine or client", length: once, style: rate,
		unit: "writes/s", beside: []string{"io-threads"},
	},
	{
		name: "ServeLogged", title: "redis-benchmark's SET with a log, 50 clients", length: once, style: rate,
		unit: "writes/s", beside: []string{"io-threads"}, targets: goals{"redis": 1},
	},
	{
		name: "SnapshotUnderLoad", title: "A write during a snapshot, under full write load", length: once, style: plain,
		unit: "p99.9-µs", beside: []string{"max-ms", "Mwrites/s", "seconds", "extra-memory%"},
		ceilings: goals{"p99.9-µs": 1000, "extra-memory%": 20},
	},
	{
		name: "SnapshotPause", title: "The longest write to a large collection during a snapshot", length: once, style: plain,
		unit: "ms",
	},
}
