-- What is spent is the time until the bucket is full: microseconds, and a count of parts of one.
-- Replies {YES or NO, that time, the count}.
local price, room, partsHigh, partsLow = tonumber(ARGV[7]), tonumber(ARGV[8]), tonumber(ARGV[9]), tonumber(ARGV[10])

local owed, high, low, stepped = recall()
if owed < 0 then owed, high, low = 0, 0, 0 end
local fits = owed < room or owed == room and atMost(high, low, roomHigh, roomLow)
if fits then
  owed, high, low = owed + price, add(high, low, priceHigh, priceLow)
  if atMost(partsHigh, partsLow, high, low) then owed, high, low = owed + 1, subtract(high, low, partsHigh, partsLow) end
end
if fits and spends or stepped then store(owed, high, low) end
return {fits and YES or NO, owed, high, low}
