-- Replies {body, TTL}; or if a lease is offered and no body has over so long to live, {lease}.
local offer, leaseTTL, least = ARGV[2], ARGV[3], tonumber(ARGV[4])
local lease, body = read()
local ttl = redis.call('PTTL', key)
if offer == '' or body ~= '' and ttl > least then
  return {body, ttl}
end
if lease == vacant then
  lease = offer
end
if body == '' then
  redis.call('SET', key, epoch .. lease, 'PX', leaseTTL)
else
  redis.call('SET', key, epoch .. lease .. body, 'KEEPTTL')
end
return {lease}
