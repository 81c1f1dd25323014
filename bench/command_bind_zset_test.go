package bench

import (
	"time"

	"github.com/marrow/marrow/store"
)

var zsetBinders = binders{
	"zadd":      func(db *session, a words) binding { return v1(db.ZAdd, a[1], store.Z{Score: a.float(2), Member: a[3]}) },
	"zincrby":   func(db *session, a words) binding { return f3(db.ZIncrBy, a[1], a.float(2), a[3]) },
	"zrem":      func(db *session, a words) binding { return v1(db.ZRem, a[1], a[2:]...) },
	"zcard":     func(db *session, a words) binding { return f1(db.ZCard, a[1]) },
	"zscore":    func(db *session, a words) binding { return f2(db.ZScore, a[1], a[2]) },
	"zmscore":   func(db *session, a words) binding { return v1(db.ZMScore, a[1], a[2:]...) },
	"zrank":     func(db *session, a words) binding { return f2(db.ZRank, a[1], a[2]) },
	"zrevrank":  func(db *session, a words) binding { return f2(db.ZRevRank, a[1], a[2]) },
	"zcount":    func(db *session, a words) binding { return f3(db.ZCount, a[1], a.score(2), a.score(3)) },
	"zlexcount": func(db *session, a words) binding { return f3(db.ZLexCount, a[1], a.lex(2), a.lex(3)) },
	"zrevrange": func(db *session, a words) binding { return f3(db.ZRevRangeWithScores, a[1], a.int(2), a.int(3)) },
	"zrangestore": func(db *session, a words) binding {
		return f3(db.ZRangeStore, a[1], a[2], store.ByRank(a.int(3), a.int(4)))
	},
	"zpopmin":          func(db *session, a words) binding { return v1(db.ZPopMin, a[1]) },
	"zpopmax":          func(db *session, a words) binding { return v1(db.ZPopMax, a[1]) },
	"zremrangebyrank":  func(db *session, a words) binding { return f3(db.ZRemRangeByRank, a[1], a.int(2), a.int(3)) },
	"zremrangebyscore": func(db *session, a words) binding { return f3(db.ZRemRangeByScore, a[1], a.score(2), a.score(3)) },
	"zremrangebylex":   func(db *session, a words) binding { return f3(db.ZRemRangeByLex, a[1], a.lex(2), a.lex(3)) },
	"zunion":           func(db *session, a words) binding { return f1(db.ZUnionWithScores, store.ZStore{Keys: a.keys(1)}) },
	"zunionstore":      func(db *session, a words) binding { return f2(db.ZUnionStore, a[1], store.ZStore{Keys: a.keys(2)}) },
	"zinter":           func(db *session, a words) binding { return f1(db.ZInter, store.ZStore{Keys: a.keys(1)}) },
	"zintercard":       func(db *session, a words) binding { return v1(db.ZInterCard, 0, a.keys(1)...) },
	"zinterstore":      func(db *session, a words) binding { return f2(db.ZInterStore, a[1], store.ZStore{Keys: a.keys(2)}) },
	"zdiff":            func(db *session, a words) binding { return v0(db.ZDiff, a.keys(1)...) },
	"zdiffstore":       func(db *session, a words) binding { return v1(db.ZDiffStore, a[1], a.keys(2)...) },
	"zrange": func(db *session, a words) binding {
		if a.has("WITHSCORES") {
			return f3(db.ZRangeWithScores, a[1], a.int(2), a.int(3))
		}
		return f3(db.ZRange, a[1], a.int(2), a.int(3))
	},
	"zrangebyscore": func(db *session, a words) binding {
		return f2(db.ZRangeByScore, a[1], store.ZRangeBy{Min: a.score(2), Max: a.score(3), Count: a.int(6)})
	},
	"zrevrangebyscore": func(db *session, a words) binding {
		return f2(db.ZRevRangeByScore, a[1], store.ZRangeBy{Min: a.score(3), Max: a.score(2), Count: a.int(6)})
	},
	"zrangebylex": func(db *session, a words) binding {
		return f2(db.ZRangeByLex, a[1], store.ZLexRangeBy{Min: a.lex(2), Max: a.lex(3), Count: a.int(6)})
	},
	"zrevrangebylex": func(db *session, a words) binding {
		return f2(db.ZRevRangeByLex, a[1], store.ZLexRangeBy{Min: a.lex(3), Max: a.lex(2), Count: a.int(6)})
	},
	"zrandmember": func(db *session, a words) binding {
		if a.has("WITHSCORES") {
			return f2(db.ZRandMemberWithScores, a[1], a.int(2))
		}
		return f2(db.ZRandMember, a[1], 1)
	},
	"zscan": func(db *session, a words) binding {
		return f0(func() ([]store.Z, error) { return first(db.ZScan(a[1], 0, "", 10)) })
	},
	"bzpopmin": func(db *session, a words) binding {
		return f0(func() (store.Z, error) { return second(db.BZPopMin(background, time.Second, a[1])) })
	},
	"bzpopmax": func(db *session, a words) binding {
		return f0(func() (store.Z, error) { return second(db.BZPopMax(background, time.Second, a[1])) })
	},
	"zmpop": func(db *session, a words) binding {
		return f0(func() ([]store.Z, error) { return second(db.ZMPop(store.ZEnd(a[3]), 1, a[2])) })
	},
	"bzmpop": func(db *session, a words) binding {
		return f0(func() ([]store.Z, error) {
			return second(db.BZMPop(background, time.Second, store.ZEnd(a[4]), 1, a[3]))
		})
	},
}

var geoBinders = binders{
	"geopos":               func(db *session, a words) binding { return v1(db.GeoPos, a[1], a[2:]...) },
	"geohash":              func(db *session, a words) binding { return v1(db.GeoHash, a[1], a[2:]...) },
	"geodist":              func(db *session, a words) binding { return f4(db.GeoDist, a[1], a[2], a[3], store.Meters) },
	"georadius":            func(db *session, a words) binding { return f2(db.GeoSearchLocation, a[1], a.nearPoint()) },
	"georadius_ro":         func(db *session, a words) binding { return f2(db.GeoSearch, a[1], a.nearPoint()) },
	"georadiusbymember":    func(db *session, a words) binding { return f2(db.GeoSearchLocation, a[1], a.nearMember(2, 3)) },
	"georadiusbymember_ro": func(db *session, a words) binding { return f2(db.GeoSearch, a[1], a.nearMember(2, 3)) },
	"geoadd": func(db *session, a words) binding {
		return v1(db.GeoAdd, a[1], store.GeoLocation{Longitude: a.float(2), Latitude: a.float(3), Name: a[4]})
	},
	"geosearch": func(db *session, a words) binding {
		if a.has("BYBOX") {
			q := store.GeoSearchQuery{Longitude: a.float(3), Latitude: a.float(4), Unit: store.Kilometers}
			q.BoxWidth, q.BoxHeight, q.Count = a.float(6), a.float(7), a.option("COUNT")
			return f2(db.GeoSearchLocation, a[1], q)
		}
		return f2(db.GeoSearch, a[1], a.nearMember(3, 5))
	},
	"geosearchstore": func(db *session, a words) binding {
		return f3(db.GeoSearchStore, a[2], a[1], store.GeoSearchStoreQuery{GeoSearchQuery: a.nearMember(4, 6)})
	},
}

func (a words) nearMember(member, radius int) store.GeoSearchQuery {
	q := store.GeoSearchQuery{Member: store.Some(a[member]), Radius: a.float(radius), Unit: store.Kilometers}
	if a.has("ASC") {
		q.Sort = store.Ascending
	}
	return q
}

func (a words) nearPoint() store.GeoSearchQuery {
	return store.GeoSearchQuery{Longitude: a.float(2), Latitude: a.float(3), Radius: a.float(4), Unit: store.Kilometers}
}
