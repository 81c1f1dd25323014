-- Stores a body, or with none frees the key, if the lease is still there. Replies 1 if so.
local lease, body, ttl = ARGV[2], ARGV[3], ARGV[4]
if read() ~= lease then
  return 0
elseif body == '' then
  redis.call('DEL', key)
else
  redis.call('SET', key, epoch .. vacant .. body, 'PX', ttl)
end
return 1
