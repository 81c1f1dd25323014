-- What every script of the cache begins with. ARGV[1] is 1 under TrustFailover.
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
