-- KEYS and ARGV: shadowed, changed, and fresh for the next script.
KEYS = {} return 1
rawset(_G, "KEYS", {"x"}) return KEYS[1]
_G.ARGV = {"x"} return ARGV[1]
local KEYS = {"mine"} return {KEYS[1], ARGV[1]}
local KEYS = KEYS[1] return KEYS
local KEYS, ARGV = ARGV, KEYS return {KEYS[1], ARGV[1]}
local function f() return KEYS[1] end local KEYS = {"late"} return {f(), KEYS[1]}
local ARGV = {"up"} local function f() return function() return ARGV[1] end end return f()()
do local KEYS = {1} end return KEYS[1]
local r = {} for _, KEYS in ipairs({{"a"}}) do r[1] = KEYS[1] end r[2] = KEYS[1] return r
repeat local KEYS = {true} until KEYS[1] == true return KEYS[1]
local function KEYS() return KEYS[1] end return KEYS()
local KEYS = function() return KEYS[1] end return KEYS()
KEYS[1], KEYS[2], ARGV.x = ARGV[2], KEYS[1], 5 return {KEYS, ARGV.x}
return {KEYS, ARGV, ARGV.x or "none"}
function KEYS.f(a) return a end function ARGV:g() return self[1] end return {KEYS.f(1), ARGV:g()}
return KEYS.f(1)
return ARGV:g()
setmetatable(KEYS, {__index = function(_, k) return k end}) return {KEYS[7], KEYS.z}
return {KEYS[7] or "none", getmetatable(KEYS) or "none"}
KEYS[100] = "far" return {KEYS[100], #KEYS}
return KEYS[100]
setmetatable(ARGV, {__newindex = function() error("no") end}) ARGV[3] = 1
ARGV[3] = 1 return ARGV
return coroutine.wrap(function() coroutine.yield(KEYS[1] .. ARGV[2]) end)()
local co = coroutine.wrap(function() KEYS[1] = "co" coroutine.yield() KEYS[1] = "later" end) co() return KEYS[1]
return loadstring("KEYS[1] = 'l' return ARGV[1]")() .. KEYS[1]
return {(KEYS)[1], KEYS[#KEYS], ARGV[#ARGV], ARGV["1"] or 0, KEYS[KEYS] or 0, KEYS[1]:upper()}
return {[KEYS[1]] = 1, ARGV[1], err = nil}
local t = {a = KEYS[1], [ARGV[1]] = ARGV[2]} return {t.a, t.one}
KEYS[nil] = 1
KEYS[1].x.y = 1
return KEYS[1]()
return KEYS.a + 1
return #KEYS.a
return -ARGV.a
return KEYS.a .. "x"
return KEYS[1] < 1
return KEYS[2] and 1 or ARGV[1] and ARGV[2]
local a = 1 a = KEYS[a] return a
local a = 2 a = ARGV[a] or a return a
KEYS.err = "MINE here" error(KEYS)
KEYS.err = "MINE here" return KEYS
KEYS.ok = "fine" return KEYS
return KEYS
table.remove(ARGV) table.insert(KEYS, 1, "z") table.sort(KEYS) return {KEYS[1], KEYS[2], ARGV[2] or 0}
for i = 1, 20000 do ARGV[i] = i end return #ARGV
return {#ARGV, ARGV[3] or 0}
local s = "return 0" for i = 1, 300 do s = s .. "+" .. i end return loadstring(s .. "+#KEYS[1]")()
