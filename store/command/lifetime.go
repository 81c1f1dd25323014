package command

import (
	"math"
	"time"

	"github.com/marrow/marrow/internal/num"
	"github.com/marrow/marrow/store"
)

// A timeUnit says how an argument gives a time.
type timeUnit struct {
	option   string
	millis   int64 // in one of it: 1 or 1000
	absolute bool
}

var (
	inSeconds = &timeUnit{"EX", 1000, false}
	inMillis  = &timeUnit{"PX", 1, false}
	atSeconds = &timeUnit{"EXAT", 1000, true}
	atMillis  = &timeUnit{"PXAT", 1, true}
)

func unitNamed(option string) *timeUnit {
	for _, unit := range [...]*timeUnit{inSeconds, inMillis, atSeconds, atMillis} {
		if is(option, unit.option) {
			return unit
		}
	}
	return nil
}

// longestDuration is the milliseconds that a time.Duration can hold.
const longestDuration = math.MaxInt64 / int64(time.Millisecond)

// convert gives n units as a TTL or else as a time, and reports whether that is a Unix millisecond in an int64.
// It reads the store's clock only for a TTL that is too long for a time.Duration.
func (u *timeUnit) convert(db *store.DB, n int64) (ttl time.Duration, at time.Time, ok bool) {
	millis := n * u.millis
	switch {
	case u.millis == 1000 && (n > math.MaxInt64/1000 || n < math.MinInt64/1000):
		return 0, at, false
	case u.absolute:
		return 0, time.UnixMilli(millis), true
	case millis <= longestDuration:
		return time.Duration(max(millis, -1)) * time.Millisecond, at, true
	}
	millis, ok = num.AddInt(db.Now().UnixMilli(), millis)
	return 0, time.UnixMilli(millis), ok
}

func errBadExpiry(command string) Reply {
	return Errorf("ERR invalid expire time in '%s' command", command)
}

// lifetime is the options EX, PX, EXAT and PXAT, and one word that stands in their place.
// One of them may be repeated, and then only its last value is read.
type lifetime struct {
	unit *timeUnit
	text string
	bare bool // KEEPTTL or PERSIST
}

// option takes the next argument if it is one of these, and fits those before.
func (l *lifetime) option(p *parser, bare string) bool {
	if l.unit == nil && p.word(bare) {
		l.bare = true
		return true
	}
	for _, unit := range [...]*timeUnit{inSeconds, inMillis, atSeconds, atMillis} {
		if !l.bare && (l.unit == nil || l.unit == unit) && p.option(unit.option, 1) {
			l.unit, l.text = unit, p.next()
			return true
		}
	}
	return false
}

// resolve returns a TTL, a time, or neither. A number that is not positive fails the parser.
func (l *lifetime) resolve(c *Call, p *parser) (ttl time.Duration, at time.Time) {
	if l.unit == nil {
		return 0, at
	}
	n, ok := num.ParseInt(l.text)
	p.require(ok, errNotInteger)
	if ttl, at, ok = l.unit.convert(c.DB, n); !ok || n <= 0 {
		p.fail(errBadExpiry(c.Spec.Name))
	}
	return ttl, at
}

var (
	errTimeoutNotFloat = Errorf("ERR timeout is not a float or out of range")
	errTimeoutBelow0   = Errorf("ERR timeout is negative")
	errTimeoutTooLong  = Errorf("ERR timeout is out of range")
)

// timeout reads the seconds that a command may block for. Zero is for ever, and so are 292 years and more.
func (p *parser) timeout(c *Call) time.Duration {
	millis, ok := num.ParseTimeout(p.next())
	p.require(ok, errTimeoutNotFloat)
	p.require(millis >= 0, errTimeoutBelow0)
	timeout, _, ok := inMillis.convert(c.DB, millis)
	p.require(ok, errTimeoutTooLong)
	return timeout
}

var errTimeoutNotInteger = Errorf("ERR timeout is not an integer or out of range")

// millisTimeout reads a timeout in whole milliseconds.
func (p *parser) millisTimeout(c *Call) time.Duration {
	ms := p.intOr(errTimeoutNotInteger)
	p.require(ms >= 0, errTimeoutBelow0)
	p.require(ms <= math.MaxInt64-c.DB.Now().UnixMilli(), errTimeoutTooLong)
	return saturatedMillis(ms)
}

func saturatedMillis(ms int64) time.Duration {
	return time.Duration(min(max(ms, 0), longestDuration)) * time.Millisecond
}
