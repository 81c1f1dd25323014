package main

var replicaSuite = suite{"replica", []table{
	{
		name: "FullSync", title: "A replica's full sync from Redis", length: once, style: speedup,
		unit: "ms", targets: goals{"redis": 1},
	},
	{
		name: "Follow", title: "A replica of a Redis under redis-benchmark -P 32", length: once, style: plain,
		unit: "trail-ms", beside: []string{"req/s"}, ceilings: goals{"trail-ms": 100},
	},
}}
