package script_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/marrow/marrow/internal/mem"
	"github.com/marrow/marrow/store"
	"github.com/marrow/marrow/store/script"
)

// These are the places where gopher-lua, left alone, departs from Redis.
func TestLuaIsRedisLua(t *testing.T) {
	c := newClient(t, script.Options{})
	for source, want := range map[string]string{
		`return {cjson.decode("null") == cjson.null, cjson.encode({}), cjson.encode({[1]=1, [-1]=2})}`: `[1 "{}" "{\"1\":1,\"-1\":2}"]`,
		`return {cmsgpack.unpack(cmsgpack.pack({1, "a"})), struct.size("i"), bit.bor(1, 2)}`:           `[[1 "a"] 4 3]`,

		`local t = {} for i = 1, 7000 do t[i] = "x" end return {select("#", unpack(t)), #table.concat(t, "", 1, 3000)}`: `[7000 3000]`,
		`local function f(n) return n == 0 and 0 or 1 + f(n - 1) end return {f(300), coroutine.wrap(f)(3000)}`:          `[300 3000]`,

		`return {tostring(0.1 + 0.2), 1e15 .. "", 1234567.5 .. "", 1/0 .. ""}`:        `["0.3" "1e+15" "1234567.5" "inf"]`,
		`return {redis.call("echo", 1e15), redis.call("echo", 0.1 + 0.2), 3.99}`:      `["1000000000000000" "0.30000000000000004" 3]`,
		`return {tonumber("1e9"), type(tonumber("5e-07"))}`:                           `[1000000000 "number"]`,
		`return {"010" + 0, math.huge == 1/0, string.format("%.2f", "1.5")}`:          `[10 1 "1.50"]`,
		`local names = {} for k in pairs(os) do names[#names+1] = k end return names`: `["clock"]`,
	} {
		assert.Equal(t, want, c.eval(source), source)
	}
	for _, name := range []string{"dofile", "loadfile", "require", "module", "print", "io", "package", "debug", "setfenv"} {
		assert.Contains(t, c.eval("return "+name), "nonexistent global variable '"+name+"'")
	}
}

func TestNothingCarriesOver(t *testing.T) {
	c := newClient(t, script.Options{})
	const probe = `return {#KEYS, #ARGV, tostring(KEYS.x), tostring(ARGV[1]), tostring(ARGV[99]), tostring(getmetatable(KEYS)),
		cjson.encode(math.pi), cjson.encode(cjson.decode("[]")), tostring(redis.call("get", "k")), true, ("x"):upper()}`
	want := c.eval(probe)
	assert.Equal(t, `[0 0 "nil" "nil" "nil" "nil" "3.1415926535898" "{}" "false" 1 "X"]`, want)
	for _, source := range []string{
		`KEYS[1], KEYS.x, ARGV[99] = 1, 2, 3 setmetatable(KEYS, {__index = function() return 4 end})`,
		`cjson.encode_number_precision(2) cjson.decode_array_with_array_mt(true)`,
		`redis.setresp(3) redis.call("select", 1) redis.call("set", "k", "v") error("ends badly")`,
		`pcall(function() string.upper = string.lower end) pcall(rawset, getmetatable("").__index, "upper", string.lower)`,
	} {
		c.eval(source, "arg")
		assert.Equal(t, want, c.eval(probe), source)
	}

	const draw = `return {math.random(2^31 - 1), math.random(2^31 - 1)}`
	c.eval(`math.randomseed(1)`)
	first := c.eval(draw)
	c.eval(`math.randomseed(1)`)
	assert.NotEqual(t, first, c.eval(draw))
}

func TestScriptsMayUseUndeclaredKeysInsideMulti(t *testing.T) {
	c := newClient(t, script.Options{})
	c.do("MULTI")
	c.do("SET", "a", "1")
	c.do("EVAL", `return redis.call("incrby", KEYS[1] .. ":total", redis.call("get", "a"))`, "1", "queue")
	c.do("GET", "queue:total")
	assert.Equal(t, `[OK 1 "1"]`, c.do("EXEC"))
}

func TestErrorsKeepTheirCauseAndCountOnce(t *testing.T) {
	c := newClient(t, script.Options{})
	c.do("SET", "k", "v")
	for _, source := range []string{`redis.call("lpop", "k")`, `return redis.pcall("lpop", "k")`} {
		_, err := c.Do(t.Context(), "EVAL", source, "0")
		assert.ErrorIs(t, err, store.ErrWrongType)
	}
	assert.Contains(t, c.do("INFO", "errorstats"), `errorstat_WRONGTYPE:count=2\r`)
	assert.Contains(t, c.eval(`error("one\r\n+line")`), "one  +line")
}

func TestAFullStoreAdmitsAScriptOnce(t *testing.T) {
	c := newClient(t, script.Options{})
	c.do("MSET", "k", "v", "spare", "v")
	c.do("CONFIG", "SET", "maxmemory", "1")
	for source, want := range map[string]string{
		`return redis.call("get", "k")`:                             `"v"`,
		`return redis.call("set", "k", "v")`:                        "OOM command not allowed",
		`redis.call("del", "spare") return redis.call("set", 1, 2)`: "OK",
		"#!lua\nreturn 1":                                           "OOM command not allowed",
		"#!lua flags=no-writes\nreturn 'ran'":                       "ran",
		"#!lua flags=allow-oom\nreturn redis.call('set', 3, 4)":     "OK",
	} {
		assert.Contains(t, c.eval(source), want, source)
	}
}

func TestEvalKeepsTheRecentScripts(t *testing.T) {
	c := newClient(t, script.Options{})
	sha := func(source string) string { return strings.Trim(c.eval(`return redis.sha1hex(ARGV[1])`, source), `"`) }
	loaded, promoted, used, idle := sha("return 'loaded'"), sha("return 'promoted'"), sha("return 'used'"), sha("return 'idle'")
	c.do("SCRIPT", "FLUSH")
	c.do("SCRIPT", "LOAD", "return 'loaded'")
	c.eval("return 'promoted'")
	c.do("SCRIPT", "LOAD", "return 'promoted'")
	c.eval("return 'used'")
	c.eval("return 'idle'")
	for i := range 600 {
		c.eval(fmt.Sprint("return ", i))
		assert.Equal(t, `"used"`, c.do("EVALSHA", used, "0"))
	}
	assert.Equal(t, "[1 1 1 0]", c.do("SCRIPT", "EXISTS", loaded, promoted, used, idle))
	assert.Contains(t, c.do("INFO", "memory"), `number_of_cached_scripts:502\r`)
	assert.Contains(t, c.do("INFO", "stats"), `evicted_scripts:102\r`)
}

func TestSourceIsBorrowed(t *testing.T) {
	c := newClient(t, script.Options{})
	const source = `local name = {field = "text"} return name.field .. name.nothing`
	buffer := []byte(source)
	want := c.eval(mem.String(buffer))
	clear(buffer)
	assert.Equal(t, want, c.eval(source))
	assert.Contains(t, c.do("INFO", "memory"), `number_of_cached_scripts:1\r`)
}

func TestLog(t *testing.T) {
	var messages []string
	c := newClient(t, script.Options{Logger: onLog(func(m string) { messages = append(messages, m) })})
	c.eval(`redis.log(redis.LOG_NOTICE, "a", 1.5, {}, "b")`)
	assert.Equal(t, []string{"a 1.5 b"}, messages)
}

// FuzzEval looks for a source that breaks the compiler, the machine or a library.
func FuzzEval(f *testing.F) {
	for _, name := range []string{"language", "stdlib", "codecs", "redis"} {
		for i, args := range readCases(f, "testdata/"+name+".lua") {
			if i%5 == 0 && len(args) > 1 {
				f.Add(args[1])
			}
		}
	}
	c := newClient(f, script.Options{Timeout: 20 * time.Millisecond, MaxMemory: smallMemory})
	f.Fuzz(func(t *testing.T, source string) {
		assert.NotRegexp(t, `^\(error\) ERR (internal error|Error compiling.*: cannot compile)`, client{c.Conn, t}.eval(source))
	})
}

// FuzzParsers feeds the libraries' parsers. What decodes must survive being encoded and decoded again.
func FuzzParsers(f *testing.F) {
	f.Add(`{"a":[1.5e3,null,"\ud83d\ude00\n"]}`, "(%b[])(.-)%f[%w]%1")
	f.Add("\x82\xa1a\x92\xcd\x01\x00\xcb12345678\x01\xc3", "!4>bi3Bc0sd")
	f.Add("0x1.8p3", "%-+5.2f %#x %q")
	c := newClient(f, script.Options{})
	f.Fuzz(func(t *testing.T, data, format string) {
		assert.Equal(t, "1", client{c.Conn, t}.eval(`
			local data, format = ARGV[1]:sub(1, 200), ARGV[2]:sub(1, 16)
			local function same(a, b)
				if type(a) ~= "table" then return a == b or type(a) == "number" and tostring(a + 0) == tostring(b + 0) end
				for k, v in pairs(a) do if type(k) ~= "table" and not same(v, b[k]) then return false end end
				return true
			end
			local ok, value = pcall(cjson.decode, data)
			cjson.encode_invalid_numbers(true)
			assert(not ok or data:lower():find("-nan", 1, true) or same(value, cjson.decode(cjson.encode(value))))
			ok, value = pcall(cmsgpack.unpack, data:sub(1, 15))
			assert(not ok or same(value, cmsgpack.unpack(cmsgpack.pack(value))))
			pcall(cmsgpack.unpack, data)
			pcall(struct.unpack, format, data)
			pcall(struct.pack, format, 1, data, 3)
			pcall(string.format, format, 1.5, data, 3)
			pcall(string.gsub, data:sub(1, 20), format, data)
			tonumber(data)
			return 1`, data, format))
	})
}

func TestAStatusTableIsEachScriptsOwn(t *testing.T) {
	c := newClient(t, script.Options{})
	const take = `local t = redis.call("SET", "k", "v") `
	for _, change := range []string{
		``, `t.ok = "no"`, `t.ok = nil`, `t.x = 1`, `t[1] = 1`, `t[9] = 1`, `t[true] = 1`, `t.x, t.ok = "OK"`,
		`setmetatable(t, {})`, `table.insert(t, 1)`, `t.x = 1 error("stop")`,
	} {
		c.eval(take + change)
		assert.Equal(t, `["ok" "OK" (nil) (nil)]`, c.eval(take+`local k, v = next(t) return {k, v, next(t, k) or false, getmetatable(t) or false}`), change)
	}
	assert.Equal(t, "OK", c.eval(take+`local u = redis.call("SET", "k", "v") t.ok = "no" return u`))
}

func TestLoadedScriptsSeeEachCallsKeys(t *testing.T) {
	c := newClient(t, script.Options{MaxMemory: 1 << 20})
	const source = `KEYS[2] = "added"
		local function own(ARGV) return ARGV[1] end
		return {KEYS[1], _G.KEYS[2], ARGV[1], own({"local"}), loadstring("return ARGV[1]")()}`
	for _, key := range []string{"first", "second"} {
		assert.Equal(t, `["`+key+`" "added" "arg" "local" "arg"]`, c.do("EVAL", source, "1", key, "arg"))
		assert.Contains(t, c.eval(`KEYS[1] = 1 return ("x"):rep(2^21)`, "left"), "out of memory", "which costs it its machine")
	}
	assert.Contains(t, c.eval(`return KEYS[1].x`), "attempt to index field '?' (a nil value)")
}
