package bench

import (
	"crypto/sha1"
	"fmt"
	"iter"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
)

// A scale is how much a case's keys hold.
type scale struct {
	name   string
	items  int     // in a collection, an HLL or a filter, and keys named key:N. Zero means as in thresholds
	value  int     // bytes in a string
	bitmap int     // bytes
	text   int     // bytes for LCS, whose work is their square
	nearby float64 // kilometres within which a few places lie
	shared bool    // a family's cases share its collections
}

var (
	small     = scale{name: "small", items: 10, value: 16, bitmap: 16, text: 16, nearby: 50}
	threshold = scale{name: "threshold", value: 65, bitmap: 1 << 10, text: 100, nearby: 20}
	large     = scale{name: "large", items: 1_000_000, value: 10_000, bitmap: 1 << 20, text: 1000, nearby: 0.3, shared: true}
)

// thresholds holds, for each key that has items, a number that is just too many for its compact
// encoding, first node or first layer. Those that have no such limit get 1000.
var thresholds = map[string]int{
	"list": 1100, "numbers": 2800, "hash": 513, "timed": 513, "set": 129, "ints": 513, "zset": 129, "lex": 129, "geo": 129,
	"stream": 101, "log": 101, "hll": 2000, "bloom": 110, "cuckoo": 1100, "key:": 1000, "bits": 1000,
}

const (
	sparseItems = 1000 // an HLL of so many is still sparse
	firstID     = 1_700_000_000_000
)

var scripts = map[string]string{
	"return": `return 1`,
	"read":   `return redis.call("GET", KEYS[1])`,
	"swap":   `local old = redis.call("GET", KEYS[1]) redis.call("SET", KEYS[1], ARGV[1]) return old`,
	"json":   `local t = cjson.decode(ARGV[1]) t.visits = t.visits + 1 return cjson.encode(t)`,
	"loop":   `local t, sum = {}, 0 for i = 1, 100 do t[i] = i * 2 end for _, v in ipairs(t) do sum = sum + v end return sum`,
	"limiter": `local rate, burst, now = tonumber(ARGV[1]), tonumber(ARGV[2]), tonumber(ARGV[3])
		local state = redis.call("HMGET", KEYS[1], "tokens", "at")
		local tokens = math.min(burst, (tonumber(state[1]) or burst) + (now - (tonumber(state[2]) or now)) * rate)
		redis.call("HSET", KEYS[1], "tokens", math.max(0, tokens - 1), "at", now)
		redis.call("EXPIRE", KEYS[1], math.ceil(burst / rate))
		return tokens >= 1 and 1 or 0`,
}

// expand returns the arguments that one word of a case stands for.
func (s scale) expand(word string) []string {
	before, name, _ := strings.Cut(word, "$")
	if source, ok := scripts[strings.TrimSuffix(name, ".sha")]; ok {
		if strings.HasSuffix(name, ".sha") {
			source = fmt.Sprintf("%x", sha1.Sum([]byte(source)))
		}
		return []string{source}
	}
	meaning, ok := map[string]string{
		"value":    strings.Repeat("v", s.value),
		"size":     strconv.Itoa(s.items),
		"middle":   strconv.Itoa(s.items / 2),
		"nearby":   fmt.Sprint(s.nearby),
		"middleid": entryID(s.items / 2),
		"newid":    "30000#-0",
		"entry":    "sensor 1234 temperature 19.8",
		"document": `{"name":"Ada","visits":41,"tags":["a","b","c"],"address":{"city":"London"}}`,
	}[name]
	if !ok {
		return []string{word}
	}
	return strings.Fields(before + meaning)
}

func entryID(i int) string { return strconv.FormatInt(firstID+int64(i), 10) + "-0" }

// kindOfKey returns the name of a key without the 2 that marks a second of its kind.
func kindOfKey(word string) string { return strings.TrimSuffix(word, "2") }

// sized reports whether what a word of a case stands for depends on the scale.
func sized(word string) bool {
	return thresholds[kindOfKey(word)] > 0 || slices.Contains([]string{"string", "text", "lastbit", "$value", "$size"}, word)
}

// build yields the calls that make what a word of a case names, if anything. A key whose
// name ends in 2 is like the one without, and shares half of its members.
func (s scale) build(word string) iter.Seq[[]string] {
	kind, seed, first := kindOfKey(word), uint64(0), 0
	if kind != word {
		seed, first = 1, s.items/2
	}
	rng, itoa := rand.New(rand.NewPCG(seed, 0)), strconv.Itoa
	one := func(call ...string) iter.Seq[[]string] { return slices.Values([][]string{call}) }
	add := func(name string, item func(i int) string) iter.Seq[[]string] {
		return batches([]string{name, word}, first, s.items, 1000, item)
	}
	member := func(i int) string { return "member:" + itoa(i) }
	entry := func(i int) string { return entryID(i) + " sensor " + itoa(i) + " temperature 19.8" }
	switch kind {
	case "counter":
		return one("SET", word, "1000")
	case "price":
		return one("SET", word, "10.5")
	case "expiring":
		return one("SET", word, "value", "EX", "9000")
	case "string":
		return one("SET", word, letters(rng, s.value))
	case "text":
		return one("SET", word, letters(rng, s.text))
	case "bits":
		return one("SET", word, letters(rng, s.bitmap))
	case "lastbit":
		return one("SETBIT", word, itoa(8*s.bitmap-1), "1")
	case "list":
		return add("RPUSH", func(i int) string { return "item:" + itoa(i) })
	case "numbers":
		return add("RPUSH", func(int) string { return itoa(rng.IntN(s.items)) })
	case "hash":
		return add("HSET", func(i int) string { return "field:" + itoa(i) + " value:" + itoa(i) })
	case "set":
		return add("SADD", member)
	case "ints":
		return add("SADD", func(i int) string { return itoa(2 * i) })
	case "zset":
		return add("ZADD", func(i int) string { return fmt.Sprint(float64(rng.IntN(4*s.items))/4, " ", member(i)) })
	case "lex":
		return add("ZADD", func(i int) string { return "0 " + member(i) })
	case "hll":
		return add("PFADD", member)
	case "sparse":
		return batches([]string{"PFADD", word}, int(seed)*sparseItems/2, sparseItems, sparseItems, member)
	case "geo":
		return add("GEOADD", func(i int) string { return fmt.Sprintf("%f %f place:%d", 13+rng.Float64(), 38+rng.Float64(), i) })
	case "timed":
		return batches([]string{"HSETEX", word, "EX"}, 0, s.items, 1, func(i int) string { return fmt.Sprintf("%d FIELDS 1 field:%d value:%[2]d", 5000+i, i) })
	case "key:":
		return batches([]string{"MSET"}, 0, s.items, 1000, func(i int) string { return "key:" + itoa(i) + " " + itoa(int(rng.Int32())) })
	case "log":
		return batches([]string{"XADD", word}, 0, s.items, 1, entry)
	case "stream": // every entry is pending for consumer c of group g
		return chain(batches([]string{"XADD", word}, 0, s.items, 1, entry),
			one("XGROUP", "CREATE", word, "g", "0"), one("XREADGROUP", "GROUP", "g", "c", "STREAMS", word, ">"))
	case "bloom":
		if s.shared {
			return chain(one("BF.RESERVE", word, "0.01", itoa(s.items)), add("BF.MADD", member))
		}
		return add("BF.MADD", member)
	case "cuckoo":
		items := batches([]string{"CF.INSERT", word, "ITEMS"}, 0, s.items, 1000, member)
		if s.shared {
			return chain(one("CF.RESERVE", word, itoa(2*s.items)), items)
		}
		return items
	}
	if name, ok := strings.CutSuffix(word, ".sha"); ok {
		return one("SCRIPT", "LOAD", scripts[name[1:]])
	}
	return chain()
}

// batches yields calls that together hold the words of n items, so many to a call.
func batches(head []string, first, n, each int, item func(i int) string) iter.Seq[[]string] {
	return func(yield func([]string) bool) {
		for from := 0; from < n; from += each {
			call := slices.Clone(head)
			for i := from; i < min(from+each, n); i++ {
				call = slices.AppendSeq(call, strings.SplitSeq(item(first+i), " "))
			}
			if !yield(call) {
				return
			}
		}
	}
}

func chain(parts ...iter.Seq[[]string]) iter.Seq[[]string] {
	return func(yield func([]string) bool) {
		for _, part := range parts {
			for call := range part {
				if !yield(call) {
					return
				}
			}
		}
	}
}

func letters(rng *rand.Rand, n int) string {
	b := make([]byte, n)
	for i := range b {
		b[i] = byte('a' + rng.IntN(26))
	}
	return string(b)
}
