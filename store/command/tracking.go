package command

import (
	"slices"
	"strings"
	"sync/atomic"
)

// tracking is a client's CLIENT TRACKING.
type tracking struct {
	on, broadcast, optIn, optOut, noLoop bool

	caching  bool // CLIENT CACHING applies to the next command
	redirect *Conn
	prefixes []string
	ticket   *ticket
}

// A ticket stands for a client in the tracker, from TRACKING ON to OFF. Those left behind hold little memory.
type ticket struct {
	conn    atomic.Pointer[Conn]
	reading atomic.Bool // the client's command has noted its keys, and is not over
	broken  atomic.Bool // an invalidation found the redirect closed
}

func (t *tracking) broken() bool { return t.on && t.ticket.broken.Load() }

// target is CLIENT GETREDIR's answer.
func (t *tracking) target() int64 {
	switch {
	case !t.on:
		return -1
	case t.redirect == nil:
		return 0
	}
	return int64(t.redirect.id)
}

func clientTracking(c *Call) Reply {
	conn, p := c.conn, c.parse(3)
	want := p.trackingOptions(&c.engine.clients)
	switch {
	case p.failed():
		return p.err
	case is(c.Args[2], "OFF"):
		conn.stopTracking()
		return OK()
	case !is(c.Args[2], "ON"):
		return errSyntax
	}
	if refusal := conn.tracking.refuses(want); refusal.IsError() {
		return refusal
	}
	conn.startTracking(want)
	return OK()
}

func (p *parser) trackingOptions(cs *clients) (t tracking) {
	for p.more() {
		switch {
		case p.option("REDIRECT", 1):
			p.require(t.redirect == nil, Errorf("ERR A client can only redirect to a single other client"))
			t.redirect = cs.find(uint64(p.int()))
			p.require(t.redirect != nil, Errorf("ERR The client ID you want redirect to does not exist"))
		case p.option("PREFIX", 1):
			t.prefixes = append(t.prefixes, strings.Clone(p.next()))
		case p.word("BCAST"):
			t.broadcast = true
		case p.word("OPTIN"):
			t.optIn = true
		case p.word("OPTOUT"):
			t.optOut = true
		case p.word("NOLOOP"):
			t.noLoop = true
		default:
			p.fail(errSyntax)
		}
	}
	return t
}

// maxPrefixes bounds a client's prefixes, since every write is compared with each.
const maxPrefixes = 1024

// refuses returns an error if options contradict each other, or those in force.
func (t *tracking) refuses(want tracking) Reply {
	const switching = "before disabling tracking for this client, and then re-enabling it with a different mode."
	switch {
	case !want.broadcast && len(want.prefixes) > 0:
		return Errorf("ERR PREFIX option requires BCAST mode to be enabled")
	case t.on && t.broadcast != want.broadcast:
		return Errorf("ERR You can't switch BCAST mode on/off " + switching)
	case want.broadcast && (want.optIn || want.optOut):
		return Errorf("ERR OPTIN and OPTOUT are not compatible with BCAST")
	case want.optIn && want.optOut:
		return Errorf("ERR You can't specify both OPTIN mode and OPTOUT mode")
	case want.optIn && t.optOut || want.optOut && t.optIn:
		return Errorf("ERR You can't switch OPTIN/OPTOUT mode " + switching)
	case len(t.prefixes)+len(want.prefixes) > maxPrefixes:
		return Errorf("ERR a client can track at most %d prefixes", maxPrefixes)
	}
	const overlap = "ERR Prefix '%s' overlaps with %s prefix '%s'. Prefixes for a single client must not overlap."
	for i, prefix := range want.prefixes {
		overlaps := func(other string) bool { return strings.HasPrefix(prefix, other) || strings.HasPrefix(other, prefix) }
		if j := slices.IndexFunc(t.prefixes, overlaps); j >= 0 {
			return Errorf(overlap, prefix, "an existing", t.prefixes[j])
		}
		if j := slices.IndexFunc(want.prefixes[i+1:], overlaps); j >= 0 {
			return Errorf(overlap, prefix, "another provided", want.prefixes[i+1+j])
		}
	}
	return Reply{}
}

func (c *Conn) startTracking(want tracking) {
	tracker, added := &c.engine.clients.tracker, want.prefixes
	if want.broadcast && len(added) == 0 && !slices.Contains(c.tracking.prefixes, "") {
		added = []string{""}
	}
	want.on, want.caching, want.ticket = true, c.tracking.caching, c.tracking.ticket
	want.prefixes = slices.Concat(c.tracking.prefixes, added)
	slices.Sort(want.prefixes)
	if want.ticket == nil {
		want.ticket = new(ticket)
		want.ticket.conn.Store(c)
	}
	want.ticket.broken.Store(false)
	c.edit(func(p *profile) { p.tracking = want })
	tracker.join(want.ticket, added)
}

func (c *Conn) stopTracking() {
	if t := c.tracking.ticket; t != nil {
		t.conn.Store(nil)
		c.edit(func(p *profile) { p.tracking = tracking{} })
		c.engine.clients.tracker.leave(t)
	}
}

func clientCaching(c *Call) Reply {
	switch t, answer := &c.conn.tracking, c.Args[2]; {
	case !t.on:
		return Errorf("ERR CLIENT CACHING can be called only when the client is in tracking mode with OPTIN or OPTOUT mode enabled")
	case !is(answer, "YES") && !is(answer, "NO"):
		return errSyntax
	case is(answer, "YES") && !t.optIn:
		return Errorf("ERR CLIENT CACHING YES is only valid when tracking is enabled in OPTIN mode.")
	case is(answer, "NO") && !t.optOut:
		return Errorf("ERR CLIENT CACHING NO is only valid when tracking is enabled in OPTOUT mode.")
	}
	c.conn.edit(func(p *profile) { p.tracking.caching = true })
	return OK()
}

func clientGetRedir(c *Call) Reply { return Int(c.conn.tracking.target()) }

func clientTrackingInfo(c *Call) Reply {
	t, flags := &c.conn.tracking, []string{}
	for _, flag := range []struct {
		name string
		set  bool
	}{
		{"off", !t.on}, {"on", t.on}, {"bcast", t.broadcast},
		{"optin", t.optIn}, {"caching-yes", t.optIn && t.caching},
		{"optout", t.optOut}, {"caching-no", t.optOut && t.caching},
		{"noloop", t.noLoop}, {"broken_redirect", t.broken()},
	} {
		if flag.set {
			flags = append(flags, flag.name)
		}
	}
	return Map(Bulk("flags"), bulkSet.of(flags), Bulk("redirect"), Int(t.target()), Bulk("prefixes"), Strings(t.prefixes...))
}
