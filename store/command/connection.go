package command

import (
	"crypto/sha256"
	"crypto/subtle"
	"slices"
	"strings"

	"github.com/marrow/marrow/internal/bridge"
	"github.com/marrow/marrow/store"
)

const handshakeFlags = NoScript | anyState | Fast | NoAuth | AllowBusy | Stateful

var connectionCommands = slices.Concat([]Spec{
	{Name: "ping", Arity: -1, Flags: Fast, Run: ping},
	{Name: "echo", Arity: 2, Flags: anyState | Fast, Run: echo},
	{Name: "select", Arity: 2, Flags: anyState | Fast | Stateful, Run: selectDB},
	{Name: "hello", Arity: -1, Flags: handshakeFlags, Run: hello},
	{Name: "auth", Arity: -2, Flags: handshakeFlags, Run: auth},
	{Name: "reset", Arity: 1, Flags: handshakeFlags, Run: reset},
	{Name: "quit", Arity: -1, Flags: handshakeFlags, Run: quit},
}, clientCommands)

// defaultUser is the only one.
const defaultUser = "default"

var errWrongPass = Errorf("WRONGPASS invalid username-password pair or user is disabled.")

func ping(c *Call) Reply {
	var message string
	if len(c.Args) > 1 {
		message = c.Args[1]
	}
	switch {
	case len(c.Args) > 2:
		return errArity("ping")
	case c.conn != nil && c.conn.listening() && !c.inScript():
		return Strings("pong", message)
	case len(c.Args) == 2:
		return Bulk(message)
	}
	return status("PONG")
}

func echo(c *Call) Reply { return Bulk(c.Args[1]) }

func selectDB(c *Call) Reply {
	p := c.parse(1)
	index := p.database()
	if p.failed() {
		return p.err
	}
	return selectIndex(c, index)
}

func selectIndex(c *Call, index int) Reply {
	db, err := c.DB.Select(index)
	if err != nil {
		return Fail(err)
	}
	if c.DB = db; !c.inScript() {
		c.conn.sign(db)
		c.conn.edit(func(p *profile) { p.db = index })
	}
	return OK()
}

var (
	errProtocolNotInteger = Errorf("ERR Protocol version is not an integer or out of range")
	errNoProtocol         = Errorf("NOPROTO unsupported protocol version")
)

func hello(c *Call) Reply {
	conn, p := c.conn, c.parse(1)
	protocol := int64(conn.Protocol())
	if p.more() {
		protocol = p.intOr(errProtocolNotInteger)
		p.require(protocol == 2 || protocol == 3, errNoProtocol)
	}
	var user, name store.Maybe[string]
	var password string
	for p.more() {
		switch {
		case p.option("AUTH", 2):
			user, password = store.Some(p.next()), p.next()
		case p.option("SETNAME", 1):
			name = store.Some(p.next())
			p.require(isLabel(name.Value), errClientName)
		default:
			p.fail(Errorf("ERR Syntax error in HELLO option '%s'", clip(p.next(), shown)))
		}
	}
	switch {
	case p.failed():
		return p.err
	case user.OK && !conn.logIn(user.Value, password):
		return errWrongPass
	case !conn.Authenticated():
		return Errorf("NOAUTH HELLO must be called with the client already authenticated, otherwise the HELLO <proto> " +
			"AUTH <user> <pass> option can be used to authenticate the client and select the RESP protocol version at the same time")
	case name.OK:
		conn.edit(func(p *profile) { p.name = strings.Clone(name.Value) })
	}
	setProtocol(c, protocol == 3)
	role := "master"
	if bridge.IsReplica(c.DB) {
		role = "replica"
	}
	return Map(
		Bulk("server"), Bulk("redis"), Bulk("version"), Bulk(RedisVersion), Bulk("proto"), Int(protocol),
		Bulk("id"), Int(int64(conn.id)), Bulk("mode"), Bulk("standalone"), Bulk("role"), Bulk(role),
		Bulk("modules"), Array(),
	)
}

func setProtocol(c *Call, resp3 bool) {
	c.RESP3, c.conn.call.RESP3 = resp3, resp3
	c.conn.resp3.Store(resp3)
}

func auth(c *Call) Reply {
	user, password := defaultUser, c.Args[len(c.Args)-1]
	switch {
	case len(c.Args) > 3:
		return errSyntax
	case len(c.Args) == 3:
		user = c.Args[1]
	case c.conn.password() == "":
		return Errorf("ERR AUTH <password> called without any password configured for the default user. " +
			"Are you sure your configuration is correct?")
	}
	if !c.conn.logIn(user, password) {
		return errWrongPass
	}
	return OK()
}

// logIn compares digests, so that its time tells nothing of the password, not even its length.
func (c *Conn) logIn(user, attempt string) bool {
	password := c.password()
	want, got := sha256.Sum256([]byte(password)), sha256.Sum256([]byte(attempt))
	ok := (subtle.ConstantTimeCompare(want[:], got[:]) == 1 || password == "") && user == defaultUser
	c.authenticated = c.authenticated || ok
	return ok
}

func reset(c *Call) Reply {
	conn := c.conn
	conn.release()
	conn.edit(func(p *profile) { *p = profile{libName: p.libName, libVersion: p.libVersion} })
	conn.use(c.engine.db)
	conn.replies, conn.authenticated = replyOn, conn.password() == ""
	setProtocol(c, false)
	return Status("RESET")
}

func quit(c *Call) Reply {
	c.conn.hangUp(true)
	return OK()
}
