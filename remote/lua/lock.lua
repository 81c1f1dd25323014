-- A name is a sorted set whose scores are all 0, which makes it an ordered table of rows:
--
--   # kind capacity used offers offered fence turn places life    the header
--   a TOKEN                                    an arrival at a latch
--   e AT TOKEN                                 leases and offers, by their end
--   q AT TOKEN                                 places in line, by number
--   t LENGTH:TOKEN state at weight value round   a ticket
--   x AT TOKEN                                 tokens that have left, by when to forget them
--
-- A ticket's value is a lease's fence, a place's patience, or the call by which the token left.
-- Times are milliseconds, and fences microseconds. A clock that steps back only makes leases longer.
local LEASE, OFFER, PLACE, GONE = 1, 2, 3, 4 -- an offer is a Redlock vote that awaits its second round
local INDEX = {'e', 'e', 'q', 'x'}
local LATCH = 5
local BATCH = 100 -- lapsed leases that one call drops
local LINGER, DAY = 10000, 86400000

local now = math.floor(micros / 1000)
local token = ARGV[1]

local header = redis.call('ZRANGE', key, 0, 0)[1]
local kind, capacity, used, offers, offered, fence, turn, places, life = numbers(header or '0 0 0 0 0 0 0 0 0')
local changed, wake = false, false

-- The start of the current millisecond is already past.
local function after(span) return now + span + 1 end

local function stem(owner) return 't' .. #owner .. ':' .. owner end

local function rows(t)
  return stem(t.token) .. pack(t.state, t.at, t.weight, t.value, t.round),
    INDEX[t.state] .. string.format('%015.0f', t.at) .. t.token
end

local function find(owner)
  local prefix = stem(owner)
  local row = redis.call('ZRANGEBYLEX', key, '[' .. prefix, '(' .. prefix .. ':', 'LIMIT', 0, 1)[1]
  if not row then return nil end
  local t = {token = owner}
  t.state, t.at, t.weight, t.value, t.round = numbers(string.sub(row, #prefix + 1))
  return t
end

local function holds(t) return t ~= nil and t.state <= OFFER end

local function account(t, sign)
  if holds(t) then used = used + sign * t.weight end
  if t.state == OFFER then offers = offers + sign end
  changed = true
end

local function put(t)
  local ticket, index = rows(t)
  redis.call('ZADD', key, 0, ticket, 0, index)
  account(t, 1)
end

local function drop(t)
  redis.call('ZREM', key, rows(t))
  account(t, -1)
end

local function earliest(index, count, last)
  local bound = last and string.format('%015.0f', last + 1) or ':'
  return redis.call('ZRANGEBYLEX', key, '[' .. index, '(' .. index .. bound, 'LIMIT', 0, count)
end

local function atOf(row) return row and tonumber(string.sub(row, 2, 16)) end
local function ticketOf(row) return row and find(string.sub(row, 17)) end

-- Drops what is due, and says whether that was all.
local function sweep(index, count)
  local due = earliest(index, count, now)
  for _, row in ipairs(due) do drop(ticketOf(row)) end
  return #due < count
end

local first = places > 0 and ticketOf(earliest('q', 1)[1]) or nil

local function isFirst(t) return t ~= nil and first ~= nil and t.token == first.token end

local function remove(t)
  drop(t)
  if isFirst(t) then first, turn = ticketOf(earliest('q', 1)[1]), 0 end
end

local function amend(t, edit)
  drop(t)
  edit()
  put(t)
end

-- Starts the patience of the first in line once it fits.
local function callFirst()
  if first and turn == 0 and used + first.weight <= capacity then
    turn, changed, wake = after(first.value), true, true
  end
end

local function clear()
  redis.call('UNLINK', key)
  header, changed = nil, true
end

-- Stores the header and passes the reply on. The key stays until the clock is well past its
-- fence, so that the next fence, which starts from the clock, is higher.
local function finish(reply)
  callFirst()
  if changed then
    if header then redis.call('ZREM', key, header) end
    redis.call('ZADD', key, 0, '#' .. pack(kind, capacity, used, offers, offered, fence, turn, first and places or 0, life))
    local lastEnd = used > 0 and atOf(redis.call('ZREVRANGEBYLEX', key, '(e:', '[e', 'LIMIT', 0, 1)[1]) or 0
    local busy = math.max(now, lastEnd, turn, life, math.min(math.ceil(fence / 1000), now + DAY))
    redis.call('PEXPIREAT', key, string.format('%.0f', busy + LINGER))
  end
  if wake then redis.pcall('PUBLISH', key, '') end -- a user who may not has no subscription, and is woken for that
  return reply
end

-- Gives the name a shape, unless it is in use with another.
local function claimShape(wantedKind, wantedCapacity)
  if used == 0 and life == 0 and not first then kind, capacity = wantedKind, wantedCapacity end
  return kind == wantedKind and capacity == wantedCapacity
end

if kind == LATCH and life > 0 and life <= now then
  clear()
  used, life = 0, 0
end
if used > 0 and not sweep('e', BATCH) then return finish({AGAIN}) end
if turn > 0 and turn <= now then remove(first) end
callFirst()
