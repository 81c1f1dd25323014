package main

var (
	typedGoals = goals{"otter": 2, "ristretto": 2, "theine": 2, "phuslu": 1}

	typedSuite = suite{"typed", []table{
		cacheTable("TypedGet", "cache: Get", typedGoals, noAllocation),
		cacheTable("TypedSet", "cache: Set, overwriting", typedGoals, nil),
		cacheTable("TypedSetEvict", "cache: Set while evicting", typedGoals, nil),
		cacheTable("TypedLoad", "cache: Load", typedGoals, nil),
		bytesTable("TypedBytes", "cache: bytes an entry", goals{"otter": 0.6}),
		{
			name: "TypedHitRatio", title: "cache: hit ratio", length: once, style: points,
			unit: "hit%", targets: goals{"store": -0.25}, worst: goals{"store": -2},
		},
	}}
)
