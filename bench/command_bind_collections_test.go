package bench

import (
	"time"

	"github.com/marrow/marrow/store"
)

var listBinders = binders{
	"lpush":      func(db *session, a words) binding { return v1(db.LPush, a[1], a[2:]...) },
	"rpush":      func(db *session, a words) binding { return v1(db.RPush, a[1], a[2:]...) },
	"lpushx":     func(db *session, a words) binding { return v1(db.LPushX, a[1], a[2:]...) },
	"rpushx":     func(db *session, a words) binding { return v1(db.RPushX, a[1], a[2:]...) },
	"lpop":       func(db *session, a words) binding { return f1(db.LPop, a[1]) },
	"lmove":      func(db *session, a words) binding { return f4(db.LMove, a[1], a[2], a[3], a[4]) },
	"rpoplpush":  func(db *session, a words) binding { return f2(db.RPopLPush, a[1], a[2]) },
	"brpoplpush": func(db *session, a words) binding { return f4(db.BRPopLPush, background, a[1], a[2], time.Second) },
	"llen":       func(db *session, a words) binding { return f1(db.LLen, a[1]) },
	"lindex":     func(db *session, a words) binding { return f2(db.LIndex, a[1], a.int(2)) },
	"lpos":       func(db *session, a words) binding { return f3(db.LPos, a[1], a[2], store.LPosArgs{}) },
	"lrange":     func(db *session, a words) binding { return f3(db.LRange, a[1], a.int(2), a.int(3)) },
	"linsert":    func(db *session, a words) binding { return f3(db.LInsertBefore, a[1], a[3], a[4]) },
	"lrem":       func(db *session, a words) binding { return f3(db.LRem, a[1], a.int(2), a[3]) },
	"rpop": func(db *session, a words) binding {
		if len(a) > 2 {
			return f2(db.RPopCount, a[1], a.int(2))
		}
		return f1(db.RPop, a[1])
	},
	"blpop": func(db *session, a words) binding {
		return f0(func() (string, error) { return second(db.BLPop(background, time.Second, a[1])) })
	},
	"brpop": func(db *session, a words) binding {
		return f0(func() (string, error) { return second(db.BRPop(background, time.Second, a[1])) })
	},
	"lmpop": func(db *session, a words) binding {
		return f0(func() ([]string, error) { return second(db.LMPop(a[3], 1, a[2])) })
	},
	"blmpop": func(db *session, a words) binding {
		return f0(func() ([]string, error) { return second(db.BLMPop(background, time.Second, a[4], 1, a[3])) })
	},
	"blmove": func(db *session, a words) binding {
		return f0(func() (string, error) { return db.BLMove(background, a[1], a[2], a[3], a[4], time.Second) })
	},
	"lset": func(db *session, a words) binding {
		index := a.int(2)
		return plain(func() error { return db.LSet(a[1], index, a[3]) })
	},
	"ltrim": func(db *session, a words) binding {
		start, stop := a.int(2), a.int(3)
		return plain(func() error { return db.LTrim(a[1], start, stop) })
	},
}

var hashBinders = binders{
	"hget":         func(db *session, a words) binding { return f2(db.HGet, a[1], a[2]) },
	"hmget":        func(db *session, a words) binding { return v1(db.HMGet, a[1], a[2:]...) },
	"hexists":      func(db *session, a words) binding { return f2(db.HExists, a[1], a[2]) },
	"hstrlen":      func(db *session, a words) binding { return f2(db.HStrLen, a[1], a[2]) },
	"hlen":         func(db *session, a words) binding { return f1(db.HLen, a[1]) },
	"hset":         func(db *session, a words) binding { return v1(db.HSet, a[1], a[2:]...) },
	"hsetnx":       func(db *session, a words) binding { return f3(db.HSetNX, a[1], a[2], a[3]) },
	"hmset":        func(db *session, a words) binding { return v1(db.HMSet, a[1], a[2:]...) },
	"hdel":         func(db *session, a words) binding { return v1(db.HDel, a[1], a[2:]...) },
	"hgetdel":      func(db *session, a words) binding { return v1(db.HGetDel, a[1], a.fields()...) },
	"hincrby":      func(db *session, a words) binding { return f3(db.HIncrBy, a[1], a[2], a.int(3)) },
	"hincrbyfloat": func(db *session, a words) binding { return f3(db.HIncrByFloat, a[1], a[2], a.float(3)) },
	"hgetall":      func(db *session, a words) binding { return f1(db.HGetAllSlice, a[1]) },
	"hkeys":        func(db *session, a words) binding { return f1(db.HKeys, a[1]) },
	"hvals":        func(db *session, a words) binding { return f1(db.HVals, a[1]) },
	"hexpire":      func(db *session, a words) binding { return v2(db.HExpire, a[1], a.seconds(2), a.fields()...) },
	"hpexpire":     func(db *session, a words) binding { return v2(db.HPExpire, a[1], a.millis(2), a.fields()...) },
	"hexpireat": func(db *session, a words) binding {
		return v2(db.HExpireAt, a[1], time.Unix(a.int(2), 0), a.fields()...)
	},
	"hpexpireat": func(db *session, a words) binding {
		return v2(db.HPExpireAt, a[1], time.UnixMilli(a.int(2)), a.fields()...)
	},
	"httl":         func(db *session, a words) binding { return v1(db.HTTL, a[1], a.fields()...) },
	"hpttl":        func(db *session, a words) binding { return v1(db.HPTTL, a[1], a.fields()...) },
	"hexpiretime":  func(db *session, a words) binding { return v1(db.HExpireTime, a[1], a.fields()...) },
	"hpexpiretime": func(db *session, a words) binding { return v1(db.HPExpireTime, a[1], a.fields()...) },
	"hpersist":     func(db *session, a words) binding { return v1(db.HPersist, a[1], a.fields()...) },
	"hrandfield": func(db *session, a words) binding {
		if a.has("WITHVALUES") {
			return f2(db.HRandFieldWithValues, a[1], a.int(2))
		}
		return f2(db.HRandField, a[1], 1)
	},
	"hscan": func(db *session, a words) binding {
		return f0(func() ([]string, error) { return first(db.HScan(a[1], 0, "", 10)) })
	},
	"hgetex": func(db *session, a words) binding {
		return v2(db.HGetEXWithArgs, a[1], store.HGetEXOptions{TTL: a.ttl()}, a.fields()...)
	},
	"hsetex": func(db *session, a words) binding {
		return v2(db.HSetEXWithArgs, a[1], store.HSetEXOptions{TTL: a.ttl()}, a.fields()...)
	},
}

var setBinders = binders{
	"sadd":        func(db *session, a words) binding { return v1(db.SAdd, a[1], a[2:]...) },
	"srem":        func(db *session, a words) binding { return v1(db.SRem, a[1], a[2:]...) },
	"smove":       func(db *session, a words) binding { return f3(db.SMove, a[1], a[2], a[3]) },
	"scard":       func(db *session, a words) binding { return f1(db.SCard, a[1]) },
	"sismember":   func(db *session, a words) binding { return f2(db.SIsMember, a[1], a[2]) },
	"smismember":  func(db *session, a words) binding { return v1(db.SMIsMember, a[1], a[2:]...) },
	"smembers":    func(db *session, a words) binding { return f1(db.SMembers, a[1]) },
	"sinter":      func(db *session, a words) binding { return v0(db.SInter, a[1:]...) },
	"sintercard":  func(db *session, a words) binding { return v1(db.SInterCard, 0, a.keys(1)...) },
	"sinterstore": func(db *session, a words) binding { return v1(db.SInterStore, a[1], a[2:]...) },
	"sunion":      func(db *session, a words) binding { return v0(db.SUnion, a[1:]...) },
	"sunionstore": func(db *session, a words) binding { return v1(db.SUnionStore, a[1], a[2:]...) },
	"sdiff":       func(db *session, a words) binding { return v0(db.SDiff, a[1:]...) },
	"sdiffstore":  func(db *session, a words) binding { return v1(db.SDiffStore, a[1], a[2:]...) },
	"spop": func(db *session, a words) binding {
		if len(a) > 2 {
			return f2(db.SPopN, a[1], a.int(2))
		}
		return f1(db.SPop, a[1])
	},
	"srandmember": func(db *session, a words) binding {
		if len(a) > 2 {
			return f2(db.SRandMemberN, a[1], a.int(2))
		}
		return f1(db.SRandMember, a[1])
	},
	"sscan": func(db *session, a words) binding {
		return f0(func() ([]string, error) { return first(db.SScan(a[1], 0, "", 10)) })
	},
}

func (a words) fields() []string { return a.after("FIELDS")[1:] }
