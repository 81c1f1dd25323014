-- Stores a body, or with none deletes the key, and says so, unless this epoch has. Replies with the epoch.
local channel, message, body, ttl, doneIn = ARGV[2], ARGV[3], ARGV[4], ARGV[5], ARGV[6]
if doneIn == epoch then
  return epoch
elseif body == '' then
  redis.call('DEL', key)
else
  redis.call('SET', key, epoch .. vacant .. body, 'PX', ttl)
end
redis.call('PUBLISH', channel, message)
return epoch
