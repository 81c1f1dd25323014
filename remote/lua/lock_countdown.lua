-- Replies {YES, remaining}.
local count, ttl, checkEviction = tonumber(ARGV[2]), tonumber(ARGV[3]), ARGV[4] == '1'

if not claimShape(LATCH, count) then return finish({MISMATCH, kind, capacity}) end
if life == 0 and checkEviction and evicts() then return finish({EVICTS}) end
if ttl > 0 or token ~= '' then life, changed = math.max(life, after(ttl)), true end
if token ~= '' and used < capacity and redis.call('ZADD', key, 0, 'a' .. token) == 1 then
  used = used + 1
  if used == capacity then
    clear()
    wake = true
  end
end
return finish({YES, capacity - used})
