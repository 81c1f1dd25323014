-- Numbers and strings
= 0.1+0.2, 1e15, 1234567.5, 1/0, -1/0, 1e14, 99999999999999, 1e-5, 123456789012345678, 2^53, -1.5e300
= (0.1+0.2).."", 1e15 .."", 1 .. 2, 1234567.5 .."x", (1/0)..""
= 010, 0010, 0x10, 0xff, 1e999, .5, 5., 3e2, 0xffffffffffffffffff
= "010"+0, "0x10"*2, " 5 "-1, "1e2"/"4", -"3", "7"%"4", "2"^"3"
= 5%3, -5%3, 5%-3, 5.5%2, 2^0.5, 7/2
= "a"<"b", "a"<="a", "Z"<"a", ""<"a", 1<2, 1=="1"
= "\65\066\0671", "a\
  b", [[x]], [==[]]]==], #"\0\0"
local n = 0 for i = "1", "3" do n = n + i end return n
local t = {} for i = 3, 1, -1 do t[#t+1] = i end for i = 1, 2, 0.5 do t[#t+1] = tostring(i) end return t
-- Assignment
local a, b = 1, 2 a, b = b, a return {a, b}
local a, b, c = 1, 2, 3 a, b, c = c, a, b return {a, b, c}
local t = {1, 2, 3} t[1], t[3] = t[3], t[1] return t
local t, i = {}, 1 i, t[i] = i + 1, 20 return {i, t[1]}
local t = {a = 1, b = 2} t.a, t.b = t.b, t.a return {t.a, t.b}
local a, b, c = 1, 2, 3 a, b, c = 9 return {a, tostring(b), tostring(c)}
local a, b a, b = (function() return 1, 2, 3 end)() return {a, b}
local function f(s) local keep = "k" s = s .. "x" s = string.upper(s) return s .. keep end return f("a")
local function f(a, b) local c = 3 b = tostring(b) return {a, b, c} end return f(1, 2)
local x, y = 1, nil x = y and x or 5 local z = 2 z = (y or z) and z + 1 return {x, z}
local x = 1 x = {x, x} return x
local f = 1 local f = function() return f end return f()
local function f(n) if n == 0 then return 0 end return n + f(n - 1) end return f(5000)
local function f(n) if n == 0 then return "done" end return f(n - 1) end return f(100000)
local o = {n = {}} function o.n.f(x) return x end function o:g(x) return self == o and x end return {o.n.f(1), o:g(2)}
local function f(...) local a a = ... return a end return f(4, 5)
-- Closures
local n = 0 local function inc() n = n + 1 end pcall(error, "x") inc() pcall(function() local t = nil return t.x end) inc() return n
local get pcall(function() local v = 7 get = function() return v end error("x") end) local a, b, c = 1, 2, 3 return get()
local n = 0 local function inc() n = n + 1 end xpcall(function() pcall(error) error("x") end, inc) inc() return n
local fs = {} for i = 1, 3 do fs[i] = function() return i end end return {fs[1](), fs[2](), fs[3]()}
local f while true do do local v = "kept" f = function() return v end break end end local a, b, c = 1, 2, 3 return f()
local f for i = 1, 3 do local v = i if i == 2 then local w = v * 2 f = function() return w end break end end local a, b, c, d, e, g, h, j = 0, 0, 0, 0, 0, 0, 0, 0 return f()
local fs, i = {}, 0 repeat local v = i i = i + 1 fs[i] = function() return v end until v == 2 return {fs[1](), fs[3]()}
local function f(n) if n == 0 then error("deep") end local ok, e = pcall(f, n - 1) local a = (function() return (function() return n end)() + 0 end)() error(e .. a, 0) end return select(2, pcall(f, 40))
-- Varargs
local function f(...) return arg.n, arg[2] end return {f(1, 2, 3)}
local function f(...) return select("#", ...), (...) end return {f(7, nil, nil)}
local function f(...) local t = {0, ...} return #t end return {f(), f(1, 2)}
= select(-1, 1, 2, 3), select(2, "a", "b", "c")
= select(0)
= select(5, 1)
= ...
-- Tables
local function f() return 8, 9 end local t = {1, x = f()} return {#t, t.x}
local function f() return 8, 9 end return {f(), f(), (f())}
local t = {[1] = "a", [3] = "c", [2] = "b", [1e7] = "far", [0] = "zero", [true] = "yes"} return {#t, t[3], t[1e7], t[0], t[true]}
local t = {[1] = "keyed", "listed"} return t[1]
local t = loadstring("return {" .. string.rep("1,", 50) .. "x = 2, y = 3}")() return {#t, t.x, t.y}
local t = loadstring("return {" .. string.rep("1,", 100) .. "unpack({5, 6})}")() return {#t, t[51], t[102]}
local t = {} t[6e7] = 1 return {#t, t[6e7], rawget(t, 6e7), next(t)}
local t = {} for i = 100, 1, -1 do t[i] = i end local sum = 0 for _, v in ipairs(t) do sum = sum + v end return {#t, sum}
local t = {} t[5] = 1 t[5] = nil t[1] = 1 return {#t, tostring(getmetatable(t)), tostring(t[5])}
local t = setmetatable({}, {__index = function(_, k) return "missing" .. k end, __call = function() return "called" end}) t[9] = "nine" return {t[9], t[8], t.x, t()}
local t = {} t[9] = 1 local m = {__index = {x = 2}} setmetatable(t, m) return {t[9], t.x, getmetatable(t) == m}
local t = {1, 2, 3, a = 1, b = 2, [50] = 3} local n = 0 for k in pairs(t) do t[k] = nil n = n + 1 end return {n, tostring(next(t))}
local t = {1, 2, 3, a = 1} local n = 0 for k in pairs(t) do t[3] = nil t[2] = nil t[1] = nil n = n + 1 end return n
local n = 0 for k in next, {1, 2} do n = n + k end for k, v in next, (function() return {5} end)() do n = n + v end return n
local t = {} for i = 1, 1000 do t["k" .. i] = i t["k" .. i - 2] = nil end local n = 0 for _, v in pairs(t) do n = n + v end return n
= #{1, 2, nil, 4}, #{nil}, #{n = 1}, next({})
= next({}, "x")
-- Metamethods
local m = {__add = function(a, b) return "add" end, __concat = function(a, b) return "cat" end, __unm = function() return "neg" end} local t = setmetatable({}, m) return {t + 1, 1 + t, "1" + t, "x" + t, t .. "a", 1 .. t, "a" .. "b" .. t, -t}
local m = {__eq = function() return true end, __lt = function() return true end} local a, b = setmetatable({}, m), setmetatable({}, m) return {a == b, a < b, tostring(a <= b)}
local log = {} local t = setmetatable({5}, {__newindex = function(_, k, v) log[#log+1] = k .. v end}) t[1] = 6 t[2] = "a" t.x = "b" return {t[1], log}
local back = {} local t = setmetatable({}, {__newindex = back}) t[1] = 1 t.x = 2 return {back[1], back.x, #t}
= tostring(setmetatable({}, {__tostring = function() return "mine" end})), getmetatable(setmetatable({}, {__metatable = "no"}))
= setmetatable(setmetatable({}, {__metatable = 1}), {})
= #setmetatable({1}, {__len = function() return 9 end})
local t = {} setmetatable(t, {__index = t}) return t.x
local t = {} setmetatable(t, {__newindex = t}) t[1] = 1
= getmetatable(1), getmetatable(nil), getmetatable(type), getmetatable(cjson.null), getmetatable("").__index == string, getmetatable("").__add, ("x")[1]
-- Errors
local a return a.b
local a = {} return a.b.c
local a = {} a.b.c = 1
local a = {} a[1][2] = 1
local a local function f() return a.x end f()
local a = 5 a()
local a = {} a()
local a = {} a.f()
local a = {} a:m()
local a a:m()
return ("x"):nope()
return KEYS.x.y
return ARGV[9] + 1
local s = "x" return 1 + s
local t = {} return t + t
local t = {} return 1 * t
local t = {} return -t
return -nil
local n = 5 return #n
local t = {} return "a" .. t .. "b"
local t return t .. "b"
return "a" .. ARGV[9]
return "a" .. redis.call("get", "none")
return 1 < "2"
return {} < {}
return nil > 1
return true <= false
for i = "a", 2 do end
for i = 1, {} do end
for i = 1, 2, nil do end
for k in 5 do end
local t = {} t[nil] = 1
local t = {} t[0/0] = 1
return {[nil] = 1}
("x").y = 1
local function f() return 1 + f() end f()
local t = setmetatable({}, {__tostring = function(t) return tostring(t) end}) return tostring(t)
local function f() error("up", 2) end
  local function g()
    f()
  end
  g()
error("plain", 0)
error({err = "MINE text"})
error({})
error()
error(12)
error(true)
error(setmetatable({}, {__tostring = function() return "x" end}))
assert(false)
assert(nil, "why")
= assert(1, 2, 3)
= pcall(error, {err = "x"})
= pcall(error)
= pcall(string.rep)
= pcall(5)
= xpcall(function() return 1, 2 end, error)
= xpcall(function() error({err = "e"}) end, function(e) return e.err .. "!", 2 end)
= xpcall(error, error)
= xpcall(function() error("x") end, nil)
= ("x"):rep({})
= string.rep()
= ipairs()
= setmetatable({}, 1)
= rawget({})
= type()
x x
return 1 +
= (loadstring("break")), (loadstring("goto x ::x::")), (loadstring("return function() return ... end"))
return 1e
-- The sandbox
x = 1
redis = 1
function f() end
return nothing
return _G.nothing
return _G[{}]
_G.x = 1
_G[1] = 1
redis.call = 1
string.x = 1
local s = string s[1] = 1
cjson.encode = 1
rawset(_G, "x", 1)
rawset(string, "x", 1)
setmetatable(_G, nil)
setmetatable(math, {})
getmetatable(_G).__index = 1
getmetatable("").__index = 1
table.insert(redis, 1)
= rawget(_G, "nothing"), rawget(_G, "type") == type, _G._G == _G, _G.KEYS == KEYS, rawget(math, "pi"), _VERSION
local names = {} for k in pairs(_G) do if k ~= "__redis__err__handler" then names[#names+1] = k end end table.sort(names) return table.concat(names, " ")
local names = {} for _, lib in ipairs{"string", "table", "math", "os", "coroutine", "bit", "struct", "cjson", "redis"} do for k in pairs(_G[lib]) do names[#names+1] = lib .. "." .. k end end table.sort(names) return table.concat(names, " ")
return setfenv
return getfenv
return newproxy
return debug
os.execute("true")
local string = {rep = function() return "shadowed" end} return string.rep()
= loadstring("return 1, ...")(2)
= loadstring(string.dump(function() end)) == nil
loadstring("error('x')")()
loadstring("local t\nreturn t.x", "=mine")()
loadstring("y = 1")()
local parts, i = {"return ", "4", "2"}, 0 return load(function() i = i + 1 return parts[i] end)()
= (load(function() return {} end))
= type(collectgarbage("count")), collectgarbage(), type(gcinfo()), type(os.clock())
collectgarbage("x")
-- Coroutines
local co = coroutine.create(function(a, b) local c = coroutine.yield(a + b) return c, coroutine.yield() end) return {{coroutine.resume(co, 1, 2)}, coroutine.status(co), {coroutine.resume(co, "c")}, {coroutine.resume(co, 8, 9)}, coroutine.status(co), {coroutine.resume(co)}}
local t = {} for v in coroutine.wrap(function() for i = 1, 3 do coroutine.yield(i) end end) do t[v] = v end return t
local f = coroutine.wrap(function() return coroutine.yield(1) end) return {f(), f(2)}
local outer outer = coroutine.create(function() return coroutine.wrap(function() return coroutine.status(outer), select(2, coroutine.resume(outer)) end)() end) return {coroutine.resume(outer)}
local co co = coroutine.create(function() return coroutine.running() == co, coroutine.status(co), select(2, coroutine.resume(co)) end) return {coroutine.resume(co)}
= coroutine.resume(coroutine.create(function() error("x") end))
= coroutine.resume(coroutine.create(function() return pcall(coroutine.yield) end))
= coroutine.running(), type(coroutine.create(function() end))
coroutine.wrap(function() error("x") end)()
local f = coroutine.wrap(function() end) f() f()
coroutine.yield()
coroutine.create(type)
coroutine.resume(1)
return coroutine.wrap(function() return redis.call("ping") end)()
local n = 0 local f = coroutine.wrap(function() local own = 0 while true do own = own + 1 n = n + own coroutine.yield() end end) f() pcall(error) f() return n
