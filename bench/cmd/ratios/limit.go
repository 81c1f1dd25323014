package main

var limitSuite = suite{"limit", []table{
	{
		name: "Limit", title: "limit: one decision", length: once, style: speedup,
		unit: "ns/op", beside: []string{"refused%"}, targets: goals{"x_time_rate": 1}, ceilings: noAllocation,
	},
	bytesTable("LimitBytes", "limit: bytes a key", nil),
	sideBySide("Lock", "lock: Lock and Unlock"),
}}
