-- A count may pass 2^53, so it is a pair: high * 2^52 + low. Scripts only add and compare; products
-- and quotients are left to Go. Times are microseconds.
local BASE = 4503599627370496

local function add(aHigh, aLow, bHigh, bLow)
  local low = aLow + bLow
  if low >= BASE then return aHigh + bHigh + 1, low - BASE end
  return aHigh + bHigh, low
end

local function subtract(aHigh, aLow, bHigh, bLow)
  local low = aLow - bLow
  if low < 0 then return aHigh - bHigh - 1, low + BASE end
  return aHigh - bHigh, low
end

local function atMost(aHigh, aLow, bHigh, bLow) return aHigh < bHigh or aHigh == bHigh and aLow <= bLow end

local function expiry(span) return string.format('%.0f', math.floor((micros + span) / 1000) + 2) end

-- A bucket or a fixed window is a string: when it was written, a time from then, and a count.
-- If the clock has stepped back, no time has passed, and the caller must store that.
local function recall()
  local written, span, high, low = numbers(redis.call('GET', key) or '0 0 0 0')
  return span - math.max(micros - written, 0), high, low, micros < written
end

local function store(span, high, low)
  redis.call('SET', key, pack(micros, span, high, low), 'PXAT', expiry(span))
end

if ARGV[1] == '1' and evicts() then return {EVICTS} end

-- Every algorithm admits if what is spent is at most the room, and then adds the price.
local priceHigh, priceLow, roomHigh, roomLow = tonumber(ARGV[2]), tonumber(ARGV[3]), tonumber(ARGV[4]), tonumber(ARGV[5])
local spends = ARGV[6] == '1'
