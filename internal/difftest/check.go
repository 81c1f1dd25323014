package difftest

import (
	"fmt"
	"regexp"
	"slices"
	"time"
)

// An exchange is a call and what Redis made of it.
type exchange struct {
	Call   call
	Time   int64 // Unix milliseconds
	Reply  []byte
	Events []Event
}

// A mismatch is an exchange that went otherwise on the server under test.
type mismatch struct {
	call      call
	what      string
	want, got string
	harmless  bool // both calls failed, so the servers still hold the same
}

func (m *mismatch) String() string {
	return fmt.Sprintf("  %s differ\n    Redis:  %.1500s\n    marrow: %.1500s", m.what, m.want, m.got)
}

var particulars = regexp.MustCompile(`\[.*\]|".*"|'.*'|\d+`)

// kind is the same for mismatches that probably have one cause.
func (m *mismatch) kind() string {
	return m.call.name() + m.what + particulars.ReplaceAllString(m.want+"\n"+m.got, "")
}

// A checker puts the server under test through the exchanges of one episode.
type checker struct {
	server Server
	multi  bool
	queued []rules
}

func (c *checker) check(e exchange) *mismatch {
	now, rules := time.UnixMilli(e.Time), mustRules(e.Call.Rules)
	raw, events := c.server.Do(now, e.Call.Args)
	want, _ := parse(e.Reply) // it was parsed when it was received
	got, err := parse(raw)
	if err != nil {
		return &mismatch{call: e.Call, what: "replies", want: want.String(), got: err.Error()}
	}
	defer c.follow(e.Call, want)
	switch {
	case !c.equal(e.Call, want, got):
		return &mismatch{e.Call, "replies", want.String(), got.String(), want.failed() && got.failed()}
	case !slices.Equal(e.Events, events):
		return &mismatch{call: e.Call, what: "events", want: fmt.Sprint(e.Events), got: fmt.Sprint(events)}
	case rules.has("pop") && !want.failed() && !sameMembers(want, got):
		c.server.Do(now, append([]string{"SADD", e.Call.Args[1]}, got.texts()...))
		c.server.Do(now, append([]string{"SREM", e.Call.Args[1]}, want.texts()...))
	}
	return nil
}

func sameMembers(a, b value) bool { return rules{{name: "unordered"}}.equal(a, b) }

// equal compares each element of EXEC's reply by the rules of the call that was queued for it.
func (c *checker) equal(sent call, want, got value) bool {
	if sent.name() != "EXEC" || len(want.items) != len(c.queued) || len(got.items) != len(c.queued) || len(c.queued) == 0 {
		return mustRules(sent.Rules).equal(want, got)
	}
	for i, rules := range c.queued {
		if !rules.equal(want.items[i], got.items[i]) {
			return false
		}
	}
	return want.kind == got.kind
}

// follow keeps track of an open transaction.
func (c *checker) follow(sent call, reply value) {
	switch name := sent.name(); {
	case reply.is("QUEUED"):
		c.queued = append(c.queued, mustRules(sent.Rules))
	case name == "MULTI" && !reply.failed():
		c.multi = true
	case name == "EXEC", (name == "DISCARD" || name == "RESET") && !reply.failed():
		c.multi, c.queued = false, nil
	}
}
