-- From Lua to a reply
return {KEYS, ARGV}
return
return 3.99, 2
return {-3.99, 1e30, 0/0, "s", true, false, {}, {{1}}, type, cjson.null, nil, "lost"}
return true
return false
redis.setresp(3) return {true, false}
return {ok = "fine\r\nthen"}
return {ok = 1, "list"}
return {err = "MINE bad\r\nnews\n"}
return {err = ""}
return {1, {err = "inner"}, {ok = "OK"}}
return {{double = 3.5}, {double = 1e100}, {double = 1/0}, {double = 0/0}, {double = 3}, {double = "1"}}
return {big_number = "123\r\n456"}
return {verbatim_string = {format = "txt", string = "hi"}}
return {verbatim_string = {format = "x", string = "hi"}}
return {verbatim_string = {format = "markdown", string = "hi"}}
return {verbatim_string = {string = "hi"}}
return {map = {a = {map = {[1] = true}}}}
return {set = {a = 1}}
return {map = 1}
return setmetatable({}, {__index = function() return "x" end})
return redis
-- From a reply to Lua
= redis.call("set", KEYS[1], "v").ok, redis.call("get", KEYS[1]), redis.call("get", "none"), redis.call("incr", "n"), redis.call("blpop", "none", 0)
redis.call("rpush", "l", "a", "b") return {redis.call("lrange", "l", 0, -1), redis.call("mget", "none", "none")}
redis.call("hset", "h", "f", "v") redis.call("sadd", "s", "m") redis.call("zadd", "z", 1.5, "m") return cjson.encode{redis.call("hgetall", "h"), redis.call("smembers", "s"), redis.call("zscore", "z", "m"), redis.call("zrange", "z", 0, -1, "withscores")}
redis.setresp(3) redis.call("hset", "h", "f", "v") redis.call("sadd", "s", "m") redis.call("zadd", "z", 1.5, "m") return cjson.encode{redis.call("hgetall", "h"), redis.call("smembers", "s"), redis.call("zscore", "z", "m"), redis.call("zrange", "z", 0, -1, "withscores")}
redis.setresp(3) redis.call("hset", "h", "f", "v") redis.call("sadd", "s", "m") return {redis.call("hgetall", "h"), redis.call("smembers", "s"), tostring(redis.call("get", "none")), #redis.call("mget", "none")}
redis.setresp(3) return redis.call("info", "nothing").verbatim_string.format
return redis.call("info", "nothing")
local t = {} for i, n in ipairs{1e15, 0.1 + 0.2, -7, 1e18, 2^62, 2^63, 1e100, 1.5e-7, 1/0, -1/0, 123456789.125} do t[i] = redis.call("echo", n) end return t
redis.call("select", 1) redis.call("set", "other", 1) return redis.call("dbsize")
redis.call("set", "k", "v", "px", 1) for i = 1, 1e5 do end return redis.call("get", "k")
local t = {} for i = 1, 7000 do t[i] = i end return redis.call("rpush", "l", unpack(t))
-- Errors
redis.call()
redis.call("nope")
redis.call("get")
redis.call("get", {})
redis.call("get", true)
redis.call("multi")
redis.call("eval", "return 1", 0)
redis.call("script", "flush")
redis.call("object", "nope")
redis.call("select", 99)
redis.call("set", "k", "v")
  redis.call("incr", "k")
return redis.pcall("nope")
return redis.pcall()
return redis.pcall("get", {})
redis.call("set", "k", "v") local e = redis.pcall("lpop", "k") return {e.err, e.ignore_error_stats_update}
redis.call("set", "k", "v") error(redis.pcall("lpop", "k"))
= pcall(redis.call, "nope")
= redis.error_reply("x").err, redis.error_reply("-A b\r\n").err, redis.error_reply("A b").err, redis.error_reply("").err, redis.error_reply(1).err, redis.error_reply("\nx\n").err
= redis.status_reply("x").ok, redis.status_reply().err
= redis.sha1hex(""), redis.sha1hex(1), redis.sha1hex({})
redis.sha1hex()
redis.log(redis.LOG_DEBUG, "a", 1, {})
redis.log(1)
redis.log("x", "y")
redis.log(4, "y")
redis.setresp()
redis.setresp(4)
redis.set_repl(redis.REPL_NONE) redis.set_repl(redis.REPL_ALL) return redis.replicate_commands()
redis.set_repl()
redis.set_repl(4)
= redis.acl_check_cmd("get", "k"), redis.breakpoint(), redis.REDIS_VERSION, redis.REDIS_VERSION_NUM, redis.LOG_WARNING, redis.REPL_AOF, redis.REPL_REPLICA
redis.acl_check_cmd()
redis.acl_check_cmd("nope")
redis.acl_check_cmd("get")
-- Flags
#!lua
  return redis.call("set", "k", "v")
#!lua flags=no-writes,allow-oom,allow-stale,no-cluster,allow-cross-slot-keys
  return redis.call("set", "k", "v")
#!lua flags=no-writes
  return redis.call("publish", "c", "m")
#!lua flags= "flags=no-writes"
  return redis.call("pfcount", "k")
#!lua flags=allow-oom,
  return 1
#!lua name=x
  return 1
#!lua "
  return 1
#!js
  return 1
#!lua
-- Commands
> EVAL|return 1|-1
> EVAL|return 1|1
> EVAL|return 1|x
> EVAL||0
> EVALSHA|short|x
> EVALSHA|0000000000000000000000000000000000000000|x
> EVALSHA_RO|0000000000000000000000000000000000000000|0
> SCRIPT|LOAD|return redis.call('del', 'k')
> SCRIPT|LOAD|return 1
> EVALSHA|E0E1F9FABFC9D4800C877A703B823AC0578FF8DB|0
> EVALSHA_RO|e0e1f9fabfc9d4800c877a703b823ac0578ff8db|0
> SCRIPT|EXISTS|e0e1f9fabfc9d4800c877a703b823ac0578ff8db|E0E1F9FABFC9D4800C877A703B823AC0578FF8DB|x
> SCRIPT|FLUSH|now
> SCRIPT|FLUSH|sync|sync
> SCRIPT|FLUSH|ASYNC
> SCRIPT|EXISTS|e0e1f9fabfc9d4800c877a703b823ac0578ff8db
> SCRIPT|LOAD|return +
> SCRIPT|KILL
> SCRIPT|DEBUG|no
> SCRIPT|DEBUG|maybe
> SCRIPT|NOPE
> SCRIPT
> EVAL_RO|return redis.call('get', 'k')|0
> EVAL_RO|return redis.call('del', 'k')|0
> EVAL_RO|#!lua
  return 1|0
> COMMAND|GETKEYS|EVAL|return 1|2|a|b|c
