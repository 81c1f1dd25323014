package command

import (
	"errors"
	"math"
	"time"

	"github.com/marrow/marrow/rdb"
	"github.com/marrow/marrow/store"
)

var dumpCommands = []Spec{
	{Name: "dump", Arity: 2, Flags: ReadOnly, Keys: oneKey(reads), unary: dumpKey},
	{Name: "restore", Arity: -4, Flags: Write | DenyOOM | Dangerous, Keys: oneKey(overwrites), Run: restoreKey},
}

var (
	errBusyKey     = Fail(store.ErrBusyKey)
	errRestoreTTL  = Errorf("ERR Invalid TTL value, must be >= 0")
	errRestoreIdle = Errorf("ERR Invalid IDLETIME value, must be >= 0")
	errRestoreFreq = Errorf("ERR Invalid FREQ value, must be >= 0 and <= 255")
)

func dumpKey(db *store.DB, key string) Reply { return bulk(db.Dump(key)) }

func restoreKey(c *Call) Reply {
	p := c.parse(4)
	args, unit := p.restoreOptions()
	if p.failed() {
		return p.err
	}
	p = c.parse(2)
	if ttl := p.notNegative(errRestoreTTL); ttl > 0 {
		var ok bool
		if args.TTL, args.ExpireAt, ok = unit.convert(c.DB, ttl); !ok {
			p.fail(errBadExpiry(c.Spec.Name))
		}
	}
	if !p.failed() {
		return restored(c.DB.RestoreArgs(c.Args[1], c.Args[3], args))
	}
	if name, err := c.DB.Type(c.Args[1]); err == nil && name != "none" && !args.Replace {
		return errBusyKey // Redis looks for the key before it reads the TTL
	}
	return p.err
}

func (p *parser) restoreOptions() (args store.RestoreArgs, unit *timeUnit) {
	unit, hasIdle := inMillis, false
	for p.more() {
		switch {
		case p.word("REPLACE"):
			args.Replace = true
		case p.word("ABSTTL"):
			unit = atMillis
		case !args.Freq.OK && p.option("IDLETIME", 1):
			args.IdleTime, hasIdle = time.Duration(min(p.notNegative(errRestoreIdle), math.MaxInt32))*time.Second, true
		case !hasIdle && p.option("FREQ", 1):
			count := p.notNegative(errRestoreFreq)
			p.require(count <= math.MaxUint8, errRestoreFreq)
			args.Freq = store.Some(uint8(count))
		default:
			p.fail(errSyntax)
		}
	}
	return args, unit
}

func restored(err error) Reply {
	switch _, unreadable := errors.AsType[*rdb.Error](err); {
	case !unreadable:
		return done(err)
	case errors.Is(err, rdb.ErrVersion) || errors.Is(err, rdb.ErrChecksum):
		return Fail(err).saying(store.ErrInvalidArgument, "ERR DUMP payload version or checksum are wrong")
	}
	return Fail(err).saying(store.ErrInvalidArgument, "ERR Bad data format")
}
