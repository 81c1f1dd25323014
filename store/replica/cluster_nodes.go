package replica

import (
	"cmp"
	"net"
	"slices"
	"strconv"
	"strings"

	"github.com/marrow/marrow/internal/slot"
)

// A node is a line of CLUSTER NODES.
type node struct {
	id, host, port, hostname string
	epoch                    uint64
	primary, failing         bool
	firstHand                bool // it spoke of itself
	slots                    []span
	importing                []int // key by key; only a node itself tells
}

// A span is the slots from first to last.
type span struct{ first, last int }

func parseSpan(first, last string) (s span, ok bool) {
	from, err1 := strconv.ParseUint(first, 10, 16)
	to, err2 := strconv.ParseUint(last, 10, 16)
	return span{int(from), int(to)}, err1 == nil && err2 == nil && from <= to && to < slot.Count
}

// all yields each slot.
func (s span) all(yield func(int) bool) {
	for i := s.first; i <= s.last; i++ {
		if !yield(i) {
			return
		}
	}
}

// parseNodes reads what the server at an address said. It leaves out nodes that cannot be dialled yet.
func parseNodes(text, from string) (nodes []node, err error) {
	for line := range strings.Lines(strings.TrimSpace(text)) {
		n, ok := parseNode(strings.Fields(line))
		if !ok {
			return nil, &refusal{"CLUSTER", line}
		}
		if n.firstHand && n.host == "" { // alone, it does not know its address
			n.host, _, _ = net.SplitHostPort(from)
		}
		if n.host != "" && n.port != "0" {
			nodes = append(nodes, n)
		}
	}
	if !slices.ContainsFunc(nodes, func(n node) bool { return n.firstHand }) {
		return nil, &refusal{"CLUSTER", text}
	}
	return nodes, nil
}

// parseNode reads: id host:port@bus,hostname flags primary ping pong epoch link slots...
func parseNode(fields []string) (n node, ok bool) {
	const fixed = 8
	if len(fields) < fixed {
		return n, false
	}
	addr, names, _ := strings.Cut(fields[1], ",")
	addr, _, _ = strings.Cut(addr, "@")
	colon := strings.LastIndexByte(addr, ':')
	epoch, err := strconv.ParseUint(fields[6], 10, 64)
	if colon < 0 || err != nil {
		return n, false
	}
	flags := strings.Split(fields[2], ",")
	n = node{id: fields[0], host: strings.Trim(addr[:colon], "[]"), port: addr[colon+1:], epoch: epoch}
	n.hostname, _, _ = strings.Cut(names, ",")
	n.primary, n.firstHand = slices.Contains(flags, "master"), slices.Contains(flags, "myself")
	n.failing = slices.Contains(flags, "fail") || slices.Contains(flags, "fail?")
	for _, text := range fields[fixed:] {
		text, marked := strings.CutPrefix(text, "[")
		first, rest, _ := strings.Cut(text, "-")
		if marked && !strings.HasPrefix(rest, "<") {
			continue
		} else if marked {
			rest = ""
		}
		s, ok := parseSpan(first, cmp.Or(rest, first))
		switch {
		case !ok:
			return n, false
		case marked:
			n.importing = append(n.importing, s.first)
		default:
			n.slots = append(n.slots, s)
		}
	}
	return n, true
}

// merge takes each node's own word, and otherwise the word with the highest epoch. That includes what was
// known before, so that a primary which is cut off, and does not know of its successor, is not believed again.
func merge(views [][]node, before map[string]node) map[string]node {
	nodes := map[string]node{}
	for _, n := range slices.Concat(views...) {
		if had, ok := nodes[n.id]; !ok || n.firstHand || !had.firstHand && outranks(n, had) {
			nodes[n.id] = n
		}
	}
	for id, n := range nodes {
		if had, ok := before[id]; ok && !n.firstHand {
			if had.primary && had.epoch > n.epoch {
				n.primary, n.epoch, n.slots = true, had.epoch, had.slots
			}
			n.importing = had.importing
			nodes[id] = n
		}
	}
	return nodes
}

func outranks(n, other node) bool {
	return n.epoch > other.epoch || n.epoch == other.epoch && n.failing
}

// prefersHostnames reports whether a Cluster sends its clients to names, which only CLUSTER SLOTS shows.
func prefersHostnames(c *conn) (bool, error) {
	const firstEndpoint = 2
	words, err := c.words("CLUSTER", "SLOTS")
	if err != nil || len(words) <= firstEndpoint {
		return false, err
	}
	endpoint := words[firstEndpoint]
	_, err = strconv.Atoi(endpoint) // the port, if the endpoint was null
	return err != nil && endpoint != "" && net.ParseIP(endpoint) == nil, nil
}
