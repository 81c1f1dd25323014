-- Replies {YES, fence, kind, capacity, weight} or {NO}. Redlock passes the fence that it has settled on.
local ttl, settled = tonumber(ARGV[2]), tonumber(ARGV[3])

local t = find(token)
if not holds(t) then return finish({NO}) end
amend(t, function()
  t.state, t.at = LEASE, math.max(t.state == LEASE and t.at or 0, after(ttl))
  if settled > 0 then t.value, fence = settled, math.max(fence, settled) end
end)
return finish({YES, t.value, kind, capacity, t.weight})
