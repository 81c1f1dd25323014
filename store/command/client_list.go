package command

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"time"

	"github.com/marrow/marrow/internal/mem"
	"github.com/marrow/marrow/internal/pubsub"
)

// clientFilter is the conditions that a client must all meet.
type clientFilter []func(*Conn) bool

func (f clientFilter) apply(all []*Conn) []*Conn {
	for _, meets := range f {
		all = slices.DeleteFunc(all, func(c *Conn) bool { return !meets(c) })
	}
	return all
}

func (p *parser) clientType() func(*Conn) bool {
	name := p.next()
	normal, subscriber := is(name, "normal"), is(name, "pubsub")
	if !normal && !subscriber && !is(name, "master") && !is(name, "replica") && !is(name, "slave") {
		p.fail(Errorf("ERR Unknown client type '%s'", clip(name, shown)))
	}
	return func(c *Conn) bool { return normal && !c.isSubscribed() || subscriber && c.isSubscribed() }
}

func clientInfo(c *Call) Reply { return describeClients(c, []*Conn{c.conn}) }

var errClientID = Errorf("ERR Invalid client ID")

func clientList(c *Call) Reply {
	var listed []*Conn
	p := c.parse(2)
	switch cs := &c.engine.clients; {
	case !p.more():
		listed = cs.list()
	case len(c.Args) == 4 && p.word("TYPE"):
		listed = clientFilter{p.clientType()}.apply(cs.list())
	case p.option("ID", 1):
		for seen := map[*Conn]bool{}; p.more(); { // repeats could make a reply of any size
			if conn := cs.find(uint64(p.intOr(errClientID))); conn != nil && !seen[conn] {
				listed, seen[conn] = append(listed, conn), true
			}
		}
	}
	if !p.end() {
		return p.err
	}
	return describeClients(c, listed)
}

func describeClients(c *Call, listed []*Conn) Reply {
	var text []byte
	for _, conn := range listed {
		var args []string
		if conn == c.conn {
			args = c.Args
		}
		text = conn.appendInfo(text, args)
	}
	return Verbatim("txt", string(text))
}

// appendInfo appends a line of CLIENT LIST. The arguments are those of the client's command, if they are known.
// Fields that describe Redis's own buffers and event loop are there for parsers, with fixed values.
func (c *Conn) appendInfo(dst []byte, args []string) []byte {
	p, peer, counts := c.describe(), c.transport.Describe(), c.subscriber.Counts()
	command := "NULL"
	if spec := c.lastCommand.Load(); spec != nil {
		command = spec.Name
	}
	request, argBytes := 0, totalLen(args)
	if args != nil {
		request = int(wireSize(Strings(args...), false))
	}
	multi, queued := c.transaction.describe()
	idle := max(int64(c.engine.uptime.Now()/time.Second)-c.lastActive.Load(), 0)
	dst = fmt.Appendf(dst, "id=%d addr=%s laddr=%s fd=-1 name=%s age=%d idle=%d flags=%s db=%d sub=%d psub=%d ssub=%d multi=%d watch=%d",
		c.id, peer.Addr, peer.LocalAddr, p.name, int64(time.Since(c.opened).Seconds()), idle, c.flags(p),
		p.db, counts[pubsub.Channel], counts[pubsub.Pattern], counts[pubsub.Shard], multi, p.watched)
	dst = fmt.Appendf(dst, " qbuf=%d qbuf-free=0 argv-mem=%d multi-mem=%d rbs=0 rbp=0 obl=0 oll=0 omem=%d tot-mem=%d events=r",
		max(peer.Input, request), argBytes, queued, peer.Output, int64(peer.Input+peer.Output+argBytes+mem.SizeOf[Conn]())+queued)
	return fmt.Appendf(dst, " cmd=%s user=%s redir=%d resp=%d lib-name=%s lib-ver=%s io-thread=0 tot-net-in=%d tot-net-out=%d tot-cmds=%d\n",
		command, defaultUser, p.tracking.target(), c.Protocol(), p.libName, p.libVersion, peer.Received, peer.Sent, c.commands.Load())
}

func (c *Conn) flags(p profile) string {
	var letters []byte
	for i, set := range []bool{
		p.monitor, c.isSubscribed(), c.transaction.shown.Load() != 0, c.currentWait() != nil,
		p.tracking.on, p.tracking.broken(), p.tracking.broadcast, p.watch != nil && p.watch.Spoiled(), p.noEvict, p.noTouch,
	} {
		if set {
			letters = append(letters, "OPxbtRBdeT"[i])
		}
	}
	if letters == nil {
		return "N"
	}
	return string(letters)
}

func connectedFrom(addr string) func(*Conn) bool {
	return func(c *Conn) bool { return c.transport.Describe().Addr == addr }
}

func clientKill(c *Call) Reply {
	filter, p := clientFilter{connectedFrom(c.Args[2])}, c.parse(2)
	if len(c.Args) > 3 {
		filter = p.killFilter(c.conn)
	}
	if p.failed() {
		return p.err
	}
	victims := filter.apply(c.engine.clients.list())
	for _, victim := range victims {
		victim.hangUp(victim == c.conn)
	}
	switch {
	case len(c.Args) > 3:
		return Int(int64(len(victims)))
	case len(victims) == 0:
		return Errorf("ERR No such client")
	}
	return OK()
}

// killFilter reads CLIENT KILL's options. Of two with one name, the later counts.
func (p *parser) killFilter(self *Conn) clientFilter {
	named := map[string]func(*Conn) bool{"SKIPME": func(c *Conn) bool { return c != self }}
	for p.more() {
		switch {
		case p.option("ID", 1):
			id := p.intIn(1, math.MaxInt64, Errorf("ERR client-id should be greater than 0"))
			named["ID"] = func(c *Conn) bool { return c.id == uint64(id) }
		case p.option("MAXAGE", 1):
			age := p.intOr(Errorf("ERR maxage is not an integer or out of range"))
			p.require(age > 0, Errorf("ERR maxage should be greater than 0"))
			named["MAXAGE"] = func(c *Conn) bool { return int64(time.Since(c.opened).Seconds()) >= age }
		case p.option("TYPE", 1):
			named["TYPE"] = p.clientType()
		case p.option("ADDR", 1):
			named["ADDR"] = connectedFrom(p.next())
		case p.option("LADDR", 1):
			addr := p.next()
			named["LADDR"] = func(c *Conn) bool { return c.transport.Describe().LocalAddr == addr }
		case p.option("USER", 1):
			user := p.next()
			p.require(user == defaultUser, Errorf("ERR No such user '%s'", clip(user, shown)))
		case p.option("SKIPME", 1):
			answer := p.next()
			p.require(is(answer, "yes") || is(answer, "no"), errSyntax)
			named["SKIPME"] = func(c *Conn) bool { return c != self || is(answer, "no") }
		default:
			p.fail(errSyntax)
		}
	}
	return slices.Collect(maps.Values(named))
}
