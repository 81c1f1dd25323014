-- Takes back what a token got up to a round, and replies {YES} if there was anything. It leaves a
-- note, by which a repeat of this call gets the same reply and a claim that comes late gets nothing.
local call, round = tonumber(ARGV[2]), tonumber(ARGV[3])

sweep('x', 4) -- more than a call adds
local t = find(token)
if t and t.state == GONE and t.round >= round then return finish({t.value == call and YES or NO}) end
if t and t.round > round then return finish({NO}) end

local had = t ~= nil and t.state ~= GONE
if t then remove(t) end
-- Redlock has no line to call. An offer wakes nobody, or a waiter would wake itself by each vote that it gave back.
if had and t.state == LEASE and t.round > 0 then wake = true end
put({token = token, state = GONE, at = now + LINGER, weight = 0, value = had and call or 0, round = round})
return finish({had and YES or NO})
