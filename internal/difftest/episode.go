package difftest

import (
	"slices"
	"strconv"
	"strings"
)

// An episode is what happened between two empty servers.
type episode struct {
	Setup     Setup
	Exchanges []exchange
}

// A player runs an episode on both servers. It stops once their contents may differ.
type player struct {
	episode
	checker
	redis      *Redis
	mismatches []*mismatch
	stopped    bool
	modal      bool // the connection may be in a state in which it cannot read keys
}

func play(redis *Redis, open Opener, setup Setup, calls []call) *player {
	redis.reset(setup)
	p := &player{episode: episode{Setup: setup}, checker: checker{server: open(setup)}, redis: redis}
	defer p.server.Close()
	for _, c := range calls {
		if p.multi && mustRules(c.Rules).has("pop") {
			continue // later calls in the queue would see different sets
		}
		p.modal = p.modal || strings.HasSuffix(c.name(), "SUBSCRIBE")
		_, events := p.send(c)
		for _, e := range slices.CompactFunc(slices.Clone(events), func(a, b Event) bool { return a.Key == b.Key }) {
			p.probe("", "OBJECT", "ENCODING", e.Key)
		}
	}
	if p.modal || p.multi {
		p.send(newCall("RESET"))
	}
	p.compareContents()
	return p
}

func (p *player) send(c call) (value, []Event) {
	if p.stopped {
		return value{}, nil
	}
	e := p.redis.ask(c)
	p.Exchanges = append(p.Exchanges, e)
	if m := p.check(e); m != nil {
		p.mismatches, p.stopped = append(p.mismatches, m), !m.harmless
	}
	reply, _ := parse(e.Reply) // ask has checked it
	return reply, e.Events
}

func (p *player) probe(rules string, args ...string) value {
	reply, _ := p.send(call{Args: args, Rules: rules})
	return reply
}

const (
	databases = 3 // that grammars use
	deadlines = "~ near 500"
)

func (p *player) compareContents() {
	for db := range databases {
		p.probe("", "SELECT", strconv.Itoa(db))
		for _, key := range slices.Sorted(slices.Values(p.probe("~ unordered", "KEYS", "*").texts())) {
			p.compareKey(key)
		}
	}
}

func (p *player) compareKey(key string) {
	encoding := p.probe("", "OBJECT", "ENCODING", key).text
	p.probe(deadlines, "PEXPIRETIME", key)
	switch p.probe("", "TYPE", key).text {
	case "string":
		p.probe("", "GET", key)
	case "list":
		p.probe("", "LRANGE", key, "0", "-1")
	case "set":
		p.probe("~ unordered", "SMEMBERS", key)
	case "zset":
		p.probe("", "ZRANGE", key, "0", "-1", "WITHSCORES")
	case "hash":
		if encoding == "listpack" {
			p.probe("", "HGETALL", key)
			return
		}
		p.probe("~ pairs", "HGETALL", key)
		fields := p.probe("~ unordered", "HKEYS", key).texts()
		p.probe(deadlines, append([]string{"HPEXPIRETIME", key, "FIELDS", strconv.Itoa(len(fields))}, fields...)...)
	case "stream":
		p.probe("", "XRANGE", key, "-", "+")
		for _, group := range p.probe("", "XINFO", "GROUPS", key).items {
			p.probe("~ type at 2", "XPENDING", key, group.items[1].text, "-", "+", "1000")
		}
	}
}
