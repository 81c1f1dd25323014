-- A sorted set of admissions: the score is when one leaves the window, and the member is the running
-- total before it. Rank 0 is the header: the latest admission's time, how far the clock has stepped
-- back in all, and the running total. Replies {YES or NO, the wait after a refusal, what is spent}.
local BATCH = 100 -- old admissions that one call drops
local per = tonumber(ARGV[7])

local header = redis.call('ZRANGE', key, 0, 0)[1]
local latest, skew, totalHigh, totalLow = numbers(header or '0 0 0 0')
local stepped = micros + skew < latest
if stepped then skew = latest - micros end
local now = micros + skew

local function before(rank)
  local member = redis.call('ZRANGE', key, rank, rank)[1]
  if member then return numbers(member) end
  return totalHigh, totalLow
end

local function spentFrom(rank) return subtract(totalHigh, totalLow, before(rank)) end

local function fitsFrom(rank)
  local high, low = spentFrom(rank)
  return atMost(high, low, roomHigh, roomLow), high, low
end

-- Returns when enough has left the window. That is mostly when the oldest has, so it tries that first.
local function freedAt(oldest)
  local from, to, middle = oldest, redis.call('ZCARD', key) - 1, oldest
  while from < to do
    if fitsFrom(middle + 1) then to = middle else from = middle + 1 end
    middle = math.floor((from + to) / 2)
  end
  return tonumber(redis.call('ZRANGE', key, from, from, 'WITHSCORES')[2])
end

local gone = header and redis.call('ZCOUNT', key, 0, string.format('%.0f', now)) or 0
local fits, high, low = fitsFrom(gone + 1)
local wait = fits and 0 or freedAt(gone + 1) - now
if fits and spends then
  if gone > 0 then redis.call('ZREMRANGEBYRANK', key, 1, math.min(gone, BATCH)) end
  if now > latest then redis.call('ZADD', key, string.format('%.0f', now + per), pack(totalHigh, totalLow)) end
  totalHigh, totalLow = add(totalHigh, totalLow, priceHigh, priceLow)
  high, low = add(high, low, priceHigh, priceLow)
end
if fits and spends or stepped then
  if header then redis.call('ZREM', key, header) end
  redis.call('ZADD', key, -1, pack(now, skew, totalHigh, totalLow))
  redis.call('PEXPIREAT', key, expiry(per))
end
return {fits and YES or NO, wait, high, low}
