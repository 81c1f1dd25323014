package explain

import (
	"slices"
	"strconv"

	"github.com/marrow/marrow/inspect"
	"github.com/marrow/marrow/internal/slot"
)

const clusterNodes = 3

func teachSlots(l *Lesson) error {
	s := l.step("A key's name decides its slot")
	s.show(drawSlots("user:1001", "user:1002", "user:1001:cart", "user:1001:orders"))
	s.Notice = english.Sprintf("A key's slot is its CRC-16 modulo %d, and each of these %d nodes owns a range of slots. "+
		"Keys that belong together land apart, and a command cannot span slots.", slot.Count, clusterNodes)

	s = l.step("A hash tag keeps keys together")
	s.show(drawSlots("user:1001", "{user:1001}:cart", "{user:1001}:orders", "{}user:1001"))
	s.Notice = "If there is text between a key's first { and the next }, only that is hashed. " +
		"Keys with one tag can share a transaction or a script; empty braces are no tag."

	keys := numbered("user:", 30_000)
	slotsBalance(l.step("Too broad a tag unbalances the cluster"), keys)
	slotsGrowth(l.step("A new node takes whole slots"), keys)
	l.Redis = "The slots are Redis Cluster's. marrow is no cluster itself: it uses them to follow every shard of one, " +
		"and marrow slot KEY prints them."
	return nil
}

// ownerOf gives each node an equal range of slots.
func ownerOf(slotNumber int) int { return slotNumber * clusterNodes / slot.Count }

func nodeName(node int) string { return "node " + string(rune('A'+node)) }

func drawSlots(keys ...string) inspect.Picture {
	return picture("", inspect.Table{Header: []string{"Key", "Slot", "Owner"}, Rows: each(keys, func(key string) []inspect.Cell {
		row := cells(key, strconv.Itoa(slot.Of(key)), nodeName(ownerOf(slot.Of(key))))
		row[0].Tone = inspect.Data
		return row
	})})
}

// drawLoad also returns the share of the keys on the busiest node.
func drawLoad(keys []string, nodes int, owner func(slot int) int) (inspect.Picture, float64) {
	held := make([]int, nodes)
	for _, key := range keys {
		held[owner(slot.Of(key))]++
	}
	load := inspect.Bars{Caption: "Keys on each node"}
	for node, n := range held {
		load.Bars = append(load.Bars, bar(nodeName(node), float64(n), whole))
	}
	return picture("", load), ratio(slices.Max(held), len(keys))
}

func slotsBalance(s *Step, keys []string) {
	const tag = "{shop}"
	tagged := slices.Clone(keys)
	for i := range tagged[:len(keys)/2] {
		tagged[i] = tag + tagged[i]
	}
	column := func(name string, keys []string) {
		load, busiest := drawLoad(keys, clusterNodes, ownerOf)
		s.Panels = append(s.Panels, Panel{name, load})
		s.compare(name, cost("Share of the busiest node", percent, busiest))
	}
	column("No tags", keys)
	column("Half under one tag", tagged)
	s.Notice = english.Sprintf("The CRC spreads %d keys evenly. Put half of them under %s and they all fall in slot %s, "+
		"which no number of nodes can divide.", len(keys), tag, strconv.Itoa(slot.Of(tag)))
}

func slotsGrowth(s *Step, keys []string) {
	const nodes = clusterNodes + 1
	grown := func(slotNumber int) int {
		if slotNumber*clusterNodes%slot.Count < slot.Count/nodes { // the start of each old range
			return nodes - 1
		}
		return ownerOf(slotNumber)
	}
	before, _ := drawLoad(keys, clusterNodes, ownerOf)
	after, _ := drawLoad(keys, nodes, grown)
	s.showPair(before, after)
	slots := each(keys, slot.Of)
	column := func(name string, moves func(slot int) bool) {
		s.compare(name, cost("Keys moved", percent, ratio(countIf(slots, moves), len(keys))))
	}
	column("By slots", func(n int) bool { return grown(n) != ownerOf(n) })
	column("By hash modulo nodes", func(n int) bool { return n%nodes != n%clusterNodes })
	s.Notice = english.Sprintf("To go from %d nodes to %d, each old node hands over some of its slots, and only their keys move. "+
		"Had keys been placed by their hash modulo the number of nodes, most would have to.", clusterNodes, nodes)
}
