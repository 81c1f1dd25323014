package main

var remoteSuite = suite{"remote", []table{{
	name: "RemoteHit", title: "remote: a local hit in the two-level cache", length: once, style: speedup,
	unit: "ns/op", targets: goals{"rueidis": 2, "go_redis": 100}, ceilings: noAllocation,
}}}
