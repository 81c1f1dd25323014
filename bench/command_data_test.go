package bench

import (
	"context"
	"crypto/sha1"
	"fmt"
	"math/rand/v2"
	"strconv"
	"strings"

	"github.com/marrow/marrow/store"
	"github.com/marrow/marrow/store/command"
)

// A scale is how much a case's keys hold.
type scale struct {
	name   string
	items  int // in a collection or an HLL, and keys named key:N
	value  int // bytes in a string
	bitmap int // bytes
	text   int // bytes for LCS, whose work is their square
	nearby int // kilometres within which a few places lie
}

var scales = []scale{
	{name: "small", items: 10, value: 16, bitmap: 16, text: 16, nearby: 50},
	{name: "large", items: 10_000, value: 10_000, bitmap: 1 << 20, text: 1000, nearby: 3},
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
	if key, ok := strings.CutPrefix(name, "dump."); ok {
		return []string{s.dump(key)}
	}
	meaning, ok := map[string]string{
		"value":    strings.Repeat("v", s.value),
		"size":     strconv.Itoa(s.items),
		"middle":   strconv.Itoa(s.items / 2),
		"nearby":   strconv.Itoa(s.nearby),
		"id":       fmt.Sprint(firstID+s.items/2, "-0"),
		"newid":    fmt.Sprint(2*firstID, "-#"),
		"entry":    "sensor 1234 temperature 19.8",
		"document": `{"name":"Ada","visits":41,"tags":["a","b","c"],"address":{"city":"London"}}`,
	}[name]
	if !ok {
		return []string{word}
	}
	return strings.Fields(before + meaning)
}

// dump returns the payload of what a word of a case names.
func (s scale) dump(key string) string {
	db := must(store.Open(store.Options{}))
	defer func() { check(db.Close()) }()
	for _, call := range s.build(key) {
		must(command.Do(context.Background(), db, call...))
	}
	return must(db.Dump(key))
}

// build returns the calls that make what a word of a case names, if anything. A key whose
// name ends in 2 is like the one without, and shares half of its members.
func (s scale) build(word string) [][]string {
	kind, second := strings.CutSuffix(word, "2")
	seed, first := uint64(0), 0
	if second {
		seed, first = 1, s.items/2
	}
	rng := rand.New(rand.NewPCG(seed, 0))
	set := func(value string) [][]string { return [][]string{{"SET", word, value}} }
	add := func(name string, n int, item func(i int) string) [][]string {
		call := []string{name, word}
		for i := range n {
			call = append(call, strings.Fields(item(first+i))...)
		}
		return [][]string{call}
	}
	member := func(i int) string { return fmt.Sprint("member:", i) }
	switch kind {
	case "counter":
		return set("1000")
	case "price":
		return set("10.5")
	case "expiring":
		return [][]string{{"SET", word, "value", "EX", "9000"}}
	case "string":
		return set(letters(rng, s.value))
	case "text":
		return set(letters(rng, s.text))
	case "bits":
		return set(letters(rng, s.bitmap))
	case "lastbit":
		return [][]string{{"SETBIT", word, strconv.Itoa(8*s.bitmap - 1), "1"}}
	case "list":
		return add("RPUSH", s.items, func(i int) string { return fmt.Sprint("item:", i) })
	case "numbers":
		return add("RPUSH", s.items, func(int) string { return strconv.Itoa(rng.IntN(s.items)) })
	case "hash":
		return add("HSET", s.items, func(i int) string { return fmt.Sprintf("field:%d value:%[1]d", i) })
	case "set":
		return add("SADD", s.items, member)
	case "ints":
		return add("SADD", s.items, func(i int) string { return strconv.Itoa(7 * i) })
	case "zset":
		return add("ZADD", s.items, func(i int) string { return fmt.Sprintf("%g member:%d", float64(rng.IntN(4*s.items))/4, i) })
	case "lex":
		return add("ZADD", s.items, func(i int) string { return "0 " + member(i) })
	case "hll":
		return add("PFADD", s.items, member)
	case "sparse":
		first = int(seed) * sparseItems / 2
		return add("PFADD", sparseItems, member)
	case "geo":
		return add("GEOADD", s.items, func(i int) string { return fmt.Sprintf("%f %f place:%d", 13+rng.Float64(), 38+rng.Float64(), i) })
	case "timed":
		return s.each(func(i int) string { return fmt.Sprintf("HSETEX timed EX %d FIELDS 1 field:%d value:%[2]d", 5000+i, i) })
	case "key:":
		return s.each(func(i int) string { return fmt.Sprint("SET key:", i, " ", rng.Int32()) })
	case "stream": // every entry is pending for consumer c of group g
		entries := s.each(func(i int) string { return fmt.Sprintf("XADD stream %d-0 sensor %d temperature 19.8", firstID+i, i) })
		return append(entries, strings.Fields("XGROUP CREATE stream g 0"), strings.Fields("XREADGROUP GROUP g c STREAMS stream >"))
	}
	if name, ok := strings.CutSuffix(word, ".sha"); ok {
		return [][]string{{"SCRIPT", "LOAD", scripts[name[1:]]}}
	}
	return nil
}

func (s scale) each(line func(i int) string) (calls [][]string) {
	for i := range s.items {
		calls = append(calls, strings.Fields(line(i)))
	}
	return calls
}

func letters(rng *rand.Rand, n int) string {
	b := make([]byte, n)
	for i := range b {
		b[i] = byte('a' + rng.IntN(26))
	}
	return string(b)
}
