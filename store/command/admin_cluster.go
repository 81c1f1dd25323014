package command

import (
	"maps"
	"slices"
)

// clusterCommands are all refused, but only after the checks of name and arity that Redis makes first.
func clusterCommands() []Spec {
	refuse := refuseWith("ERR This instance has cluster support disabled")
	specs := []Spec{
		{Name: "cluster", Arity: -2},
		{Name: "asking", Arity: 1, Flags: Fast, Run: refuse},
		{Name: "readonly", Arity: 1, Flags: anyState | Fast, Run: refuse},
		{Name: "readwrite", Arity: 1, Flags: anyState | Fast, Run: refuse},
	}
	add := func(flags Flag, arities map[string]int) {
		for _, name := range slices.Sorted(maps.Keys(arities)) {
			specs = append(specs, Spec{Name: "cluster|" + name, Arity: arities[name], Flags: flags, Run: refuse})
		}
	}
	add(Stale, map[string]int{"countkeysinslot": 3, "getkeysinslot": 4})
	add(anyState, map[string]int{
		"help": 2, "info": 2, "keyslot": 3, "links": 2, "myid": 2, "myshardid": 2, "nodes": 2, "shards": 2, "slot-stats": -4, "slots": 2,
	})
	add(Admin|anyState, map[string]int{"count-failure-reports": 3, "replicas": 3, "slaves": 3})
	add(Admin|NoScript|Stale, map[string]int{"reset": -2})
	add(Admin|Stale|NoAsyncLoading, map[string]int{
		"addslots": -3, "addslotsrange": -4, "bumpepoch": 2, "delslots": -3, "delslotsrange": -4, "failover": -2, "flushslots": 2, "forget": 3,
		"meet": -4, "migration": -4, "replicate": 3, "saveconfig": 2, "set-config-epoch": 3, "setslot": -4, "syncslots": -3,
	})
	return specs
}
