package report

import (
	"math"
	"slices"
	"strings"
	"time"

	"github.com/marrow/marrow/object"
	"github.com/marrow/marrow/rdb"
)

// lastDB stands for itself and all later databases, which bounds their table.
const lastDB = 1024

const day = 24 * time.Hour

// spans divide TTLs. Each ends before its limit, and the last is for keys with none.
var spans = [...]struct {
	name  string
	limit time.Duration
}{
	{"already expired", 0}, {"under 1 minute", time.Minute}, {"1 minute to 1 hour", time.Hour}, {"1 hour to 1 day", day},
	{"1 to 7 days", 7 * day}, {"7 to 30 days", 30 * day}, {"30 days to 1 year", 365 * day},
	{"over 1 year", math.MaxInt64}, {name: "no TTL"},
}

// A census is the sums of the keys that one goroutine has seen.
type census struct {
	now       int64 // a Unix millisecond
	forms     []form
	databases [lastDB + 1]Usage
	ttls      [len(spans)]Usage
	prefixes  prefixTree
	biggest   podium
	trials    trials
}

// A form is the keys of one type in one encoding.
type form struct {
	typ      object.Type
	encoding object.Encoding
	Usage
}

func newCensus(opts Options) *census {
	return &census{
		now:      opts.Time.UnixMilli(),
		prefixes: prefixTree{separator: opts.Separator, depth: opts.Depth},
		biggest:  podium{places: opts.Top},
		trials:   newTrials(),
	}
}

func (c *census) count(batch *rdb.Batch) error {
	return batch.Decode(func(name, text string, value object.Value, deadline int64) error {
		key := Key{Name: name, DB: batch.DB, Deadline: deadline}
		if value == nil {
			key.weighString(text)
		} else {
			key.Type, key.Encoding, key.Len, key.Memory = value.Type(), value.Encoding(), value.Len(), key.weigh(value)
			c.trials.try(&key, value)
		}
		one := Usage{1, key.Memory}
		c.form(key.Type, key.Encoding).add(one)
		c.databases[min(key.DB, lastDB)].add(one)
		c.ttls[c.span(deadline)].add(one)
		c.prefixes.add(name, one)
		if c.biggest.admits(&key) {
			key.Name = strings.Clone(name)
			c.biggest.add(key)
		}
		return nil
	})
}

func (c *census) form(typ object.Type, encoding object.Encoding) *form {
	i := slices.IndexFunc(c.forms, func(f form) bool { return f.encoding == encoding && f.typ == typ })
	if i < 0 {
		i, c.forms = len(c.forms), append(c.forms, form{typ: typ, encoding: encoding})
	}
	return &c.forms[i]
}

func (c *census) span(deadline int64) (i int) {
	if deadline == 0 {
		return len(spans) - 1
	}
	for i < len(spans)-2 && deadline >= c.now+spans[i].limit.Milliseconds() {
		i++
	}
	return i
}

func (c *census) merge(other *census) {
	for _, f := range other.forms {
		c.form(f.typ, f.encoding).add(f.Usage)
	}
	for i, u := range &other.databases {
		c.databases[i].add(u)
	}
	for i, u := range other.ttls {
		c.ttls[i].add(u)
	}
	c.prefixes.root.absorb(&other.prefixes.root)
	for _, key := range other.biggest.keys {
		c.biggest.add(key)
	}
	c.trials.merge(&other.trials)
}
