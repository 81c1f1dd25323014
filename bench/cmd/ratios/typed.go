package main

var (
	typedGoals = goals{"otter": 2, "ristretto": 2, "theine": 2, "phuslu": 1}

	typedSuite = suite{"typed", []table{
		typedTable("TypedGet", "cache: Get", noAllocation),
		typedTable("TypedSet", "cache: Set, overwriting", nil),
		typedTable("TypedSetEvict", "cache: Set while evicting", nil),
		typedTable("TypedLoad", "cache: Load", nil),
		bytesTable("TypedBytes", "cache: bytes an entry", goals{"otter": 0.6}),
		{
			name: "TypedHitRatio", title: "cache: hit ratio", length: once, style: points,
			unit: "hit%", targets: goals{"store": -0.25}, worst: goals{"store": -2},
		},
	}}
)

func typedTable(name, title string, ceilings goals) table {
	t := cacheTable(name, title, typedGoals, ceilings)
	t.length = length{"500000x", "200000x"}
	return t
}
