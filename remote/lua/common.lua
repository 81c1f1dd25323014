-- What every script of a lock or a limit begins with. Each keeps all its state in one key, so that
-- a slot's move, an expiry or an eviction never finds half of it.
local key = KEYS[1]
local time = redis.call('TIME')
local micros = tonumber(time[1]) * 1000000 + tonumber(time[2])

-- Numbers are doubles, exact below 2^53, and Lua's own conversion would keep 14 digits.
local function pack(...)
  return string.format(string.rep('%.0f ', select('#', ...)), ...)
end

local function numbers(text)
  local list = {}
  for word in string.gmatch(text, '%d+') do list[#list + 1] = tonumber(word) end
  return unpack(list)
end

-- Returns '' if the server does not tell this user.
local function info(section)
  local text = redis.pcall('INFO', section)
  return type(text) == 'string' and text or ''
end

local function evicts()
  local text = info('memory')
  return string.find(text, '\nmaxmemory:', 1, true) and not string.find(text, '\nmaxmemory:0\r', 1, true)
    and not string.find(text, '\nmaxmemory_policy:noeviction', 1, true)
end

-- The first number of a reply, as in script.go.
local NO, YES, AGAIN, MISMATCH, EVICTS, YOUNG = 0, 1, 2, 3, 4, 5
