package command

import (
	"slices"
	"strconv"
	"strings"

	"github.com/marrow/marrow/internal/mem"
	"github.com/marrow/marrow/internal/num"
	"github.com/marrow/marrow/object"
	"github.com/marrow/marrow/store"
)

var (
	errCursor   = Errorf("ERR invalid cursor")
	errNoValues = Errorf("ERR NOVALUES option can only be used in HSCAN")
)

// cursor reads the cursor of a scan, as loosely as C's strtoull does.
func (p *parser) cursor() uint64 {
	text := cText(p.next())
	n, isInt := num.ParseInt(text)
	if isInt {
		p.require(n >= 0, errCursor)
		return uint64(n)
	}
	digits, negative := strings.CutPrefix(strings.TrimLeft(text, " \t\n\v\f\r"), "-")
	if !negative {
		digits = strings.TrimPrefix(digits, "+")
	}
	cursor, err := strconv.ParseUint(digits, 10, 64)
	if p.require(err == nil, errCursor); negative {
		return -cursor
	}
	return cursor
}

// scanOptions is MATCH and COUNT, in the form that the typed scans take.
type scanOptions struct {
	match string
	count int64
	// onlyEmpty stands for MATCH "", which to a typed scan means everything.
	onlyEmpty bool
}

// scanOptions reads the rest of a scan. Extra, unless it is nil, may take an option that only this scan has.
func (p *parser) scanOptions(extra func() bool) scanOptions {
	var o scanOptions
	for p.more() {
		switch {
		case p.option("COUNT", 1):
			o.count = p.int()
			p.require(o.count > 0, errSyntax)
		case p.option("MATCH", 1):
			o.match = p.next()
			o.onlyEmpty = o.match == ""
		case extra != nil && extra():
		case p.word("NOVALUES"):
			p.fail(errNoValues)
		default:
			p.fail(errSyntax)
		}
	}
	return o
}

// drops reports whether a name that the typed scan has returned does not match after all.
func (o scanOptions) drops(name string) bool { return o.onlyEmpty && name != "" }

func (o scanOptions) filter(names []string) Reply {
	if o.onlyEmpty {
		names = slices.DeleteFunc(names, o.drops)
	}
	return Strings(names...)
}

func scanReply(next uint64, items Reply) Reply {
	return Array(Bulk(strconv.FormatUint(next, 10)), items)
}

// scanOf reads a scan of one key's value. If it cannot run, it returns the reply.
func (c *Call) scanOf(typ object.Type) (cursor uint64, o scanOptions, refusal Reply) {
	p := c.parse(2)
	if cursor = p.cursor(); p.failed() {
		return 0, o, p.err
	}
	if o = p.scanOptions(nil); p.failed() {
		refusal = onceFound(c.DB, c.Args[1], typ, scanReply(0, Strings()), p.err)
	}
	return cursor, o, refusal
}

func scanKeys(c *Call) Reply {
	p, typ := c.parse(1), ""
	cursor := p.cursor()
	o := p.scanOptions(func() bool {
		if !p.option("TYPE", 1) {
			return false
		}
		if typ = p.next(); typ == "" {
			typ = "none"
		}
		return true
	})
	if p.failed() {
		return p.err
	}
	keys, next, err := c.DB.ScanType(cursor, o.match, o.count, typ)
	return unless(err, scanReply(next, o.filter(keys)))
}

func sScan(c *Call) Reply {
	cursor, o, refusal := c.scanOf(object.TypeSet)
	if refusal.Kind() != KindNone {
		return refusal
	}
	members, next, err := c.DB.SScan(c.Args[1], cursor, o.match, o.count)
	return unless(err, scanReply(next, o.filter(members)))
}

func zScan(c *Call) Reply {
	cursor, o, refusal := c.scanOf(object.TypeZSet)
	if refusal.Kind() != KindNone {
		return refusal
	}
	page, next, err := c.DB.ZScan(c.Args[1], cursor, o.match, o.count)
	page = slices.DeleteFunc(page, func(z store.Z) bool { return o.drops(z.Member) })
	scores := scannedScores
	if slices.ContainsFunc(page, func(z store.Z) bool { return !num.IsPlain(z.Score) }) {
		if encoding, _ := c.DB.ObjectEncoding(c.Args[1]); encoding == string(object.Skiplist) {
			scores = scannedLongScores // so Redis does here, and nowhere else
		}
	}
	return unless(err, scanReply(next, scores.of(page)))
}

var scannedScores, scannedLongScores = scoresAsText(num.AppendScore), scoresAsText(num.Append17)

func scoresAsText(format func([]byte, float64) []byte) *shape[store.Z] {
	return pairs(func(z store.Z) (Reply, Reply) {
		return Bulk(z.Member), Bulk(mem.String(format(nil, z.Score)))
	})
}

func hScan(c *Call) Reply {
	key, p, width := c.Args[1], c.parse(2), 2
	cursor := p.cursor()
	if p.failed() {
		return p.err
	}
	o := p.scanOptions(func() bool {
		if !p.word("NOVALUES") {
			return false
		}
		width = 1
		return true
	})
	if p.failed() {
		return onceFound(c.DB, key, object.TypeHash, scanReply(0, Strings()), p.err)
	}
	scan := c.DB.HScan
	if width == 1 {
		scan = c.DB.HScanNoValues
	}
	page, next, err := scan(key, cursor, o.match, o.count)
	for len(page) > 0 && o.drops(page[0]) {
		page = page[width:]
	}
	if o.onlyEmpty { // which at most one field matches
		page = page[:min(len(page), width)]
	}
	return unless(err, scanReply(next, Strings(page...)))
}
