-- Replies {YES, fence, free} or {NO, wait, how long an offer has been open, or 0}.
local wantedKind, wantedCapacity, weight = tonumber(ARGV[2]), tonumber(ARGV[3]), tonumber(ARGV[4])
local ttl, patience, floor = tonumber(ARGV[5]), tonumber(ARGV[6]), tonumber(ARGV[7])
local round, minUptime, founder, checkEviction = tonumber(ARGV[8]), tonumber(ARGV[9]), ARGV[10], ARGV[11] == '1'

-- A key that has a fence has not been evicted since the last check.
if checkEviction and fence == 0 and evicts() then return finish({EVICTS}) end
if minUptime > 0 then
  local server = info('server')
  if isYoung(server, minUptime) and runIDOf(server) ~= founder then return finish({YOUNG}) end
end
if not claimShape(wantedKind, wantedCapacity) then return finish({MISMATCH, kind, capacity}) end

local t = find(token)
if t and t.state == GONE then
  if round <= t.round then return finish({NO, LINGER, 0}) end -- its own release has overtaken this call
  drop(t)
  t = nil
end

if holds(t) then
  amend(t, function()
    if round == 0 or t.state == OFFER then t.at = math.max(t.at, after(ttl)) end -- in a round, ttl is an offer's
    t.round = math.max(t.round, round)
  end)
elseif (not first or isFirst(t)) and used + weight <= capacity then
  if after(ttl) < turn then wake = true end -- those behind mean to sleep for longer than this lease
  if t then remove(t) end
  fence = math.max(fence + 1, floor + 1, micros)
  t = {token = token, state = LEASE, at = after(ttl), weight = weight, value = fence, round = round}
  if round > 0 then t.state, offered = OFFER, now end
  put(t)
else
  if not t and patience > 0 then
    places = places + 1
    t = {token = token, state = PLACE, at = places, weight = weight, value = patience, round = round}
    put(t)
    first = first or t
  end
  local change = math.min(atOf(earliest('e', 1)[1]) or turn, turn > 0 and turn or math.huge)
  return finish({NO, math.max(change - now, 1), offers > 0 and math.max(now - offered, 1) or 0})
end
return finish({YES, t.value, first and 0 or capacity - used})
