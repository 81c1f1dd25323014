-- Replies {YES or NO, the time left in the window, what is spent}.
local left, high, low, stepped = recall()
if left <= 0 then left, high, low = tonumber(ARGV[7]), 0, 0 end
local fits = atMost(high, low, roomHigh, roomLow)
if fits then high, low = add(high, low, priceHigh, priceLow) end
if fits and spends or stepped then store(left, high, low) end
return {fits and YES or NO, left, high, low}
