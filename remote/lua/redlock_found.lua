-- A founder's key holds its run ID, scored with a digest of the whole set's. It lasts until the server is
-- no longer young. Replies {YES, 1, digest} for a founder, {YES, 0} for a server that may become one, or {NO}.
local runID, minUptime, digest = ARGV[1], tonumber(ARGV[2]), ARGV[3]

local server = info('server')
if runIDOf(server) ~= runID then return {NO} end
local founded = redis.call('ZSCORE', key, runID)
if founded then return {YES, 1, tonumber(founded)} end
if redis.call('EXISTS', key) == 1 or not isYoung(server, minUptime) then return {NO} end
if digest == '0' then return {YES, 0} end
redis.call('ZADD', key, digest, runID)
redis.call('PEXPIRE', key, string.format('%.0f', minUptime + 10000))
return {YES, 1, tonumber(digest)}
