package remote

import "github.com/redis/go-redis/v9"

// An entry is one Redis string, so that eviction, expiry and a slot's move take all of it or none:
//
//	+-----------+--------------------+----------------------------------------------+
//	| epoch: 16 | lease: 16, or dots | nothing yet, "n" for not found, or "v" value |
//	+-----------+--------------------+----------------------------------------------+
//
// The epoch is the start of the primary's replication ID, which a failover or a restart changes. An entry of another
// epoch counts as missing, lease and all. A lease is random, and is shared by the loads that begin while it is there.
// Only a load that still finds its lease may store, so to delete the key, or to lose it in any way, stops them all.
const (
	leaseSize    = 16
	bodyValue    = "v"
	bodyNotFound = "n"
)

// In every script, ARGV[1] is 1 under TrustFailover.
const cachePrelude = `
local key, vacant = KEYS[1], '................'
local epoch = vacant
if ARGV[1] ~= '1' then
	local info = redis.call('INFO', 'replication')
	if not info:find('role:master', 1, true) then
		return redis.error_reply('READONLY the cache needs a primary')
	end
	epoch = info:match('master_replid:(%x+)'):sub(1, 16)
end
local function read()
	local entry = redis.pcall('GET', key)
	if type(entry) == 'table' and not entry.err:find('WRONGTYPE', 1, true) then
		error(entry)
	end
	if type(entry) == 'string' and #entry >= 32 and entry:sub(1, 16) == epoch then
		return entry:sub(17, 32), entry:sub(33)
	end
	return vacant, ''
end
`

// cacheFetch returns {body, TTL}. Given a lease, it returns {lease} instead if there is no body with more than so long to live.
var cacheFetch = redis.NewScript(cachePrelude + `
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
`)

// cacheFill stores a body, or with none frees the key, if the lease is still there. It returns 1 if so.
var cacheFill = redis.NewScript(cachePrelude + `
local lease, body, ttl = ARGV[2], ARGV[3], ARGV[4]
if read() ~= lease then
	return 0
elseif body == '' then
	redis.call('DEL', key)
else
	redis.call('SET', key, epoch .. vacant .. body, 'PX', ttl)
end
return 1
`)

// cacheWrite stores a body, or with none deletes the key, and says so; unless it was done in this epoch. It returns the epoch.
var cacheWrite = redis.NewScript(cachePrelude + `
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
`)
