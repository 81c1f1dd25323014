package bench

import (
	"time"

	"github.com/marrow/marrow/store"
)

var stringBinders = binders{
	"get":         func(db *session, a words) binding { return f1(db.Get, a[1]) },
	"setnx":       func(db *session, a words) binding { return f3(db.SetNX, a[1], a[2], 0) },
	"getset":      func(db *session, a words) binding { return f2(db.GetSet, a[1], a[2]) },
	"getex":       func(db *session, a words) binding { return f2(db.GetEx, a[1], a.ttl()) },
	"getdel":      func(db *session, a words) binding { return f1(db.GetDel, a[1]) },
	"delex":       func(db *session, a words) binding { return f2(db.DelEx, a[1], store.IfEqual(a[3])) },
	"append":      func(db *session, a words) binding { return f2(db.Append, a[1], a[2]) },
	"strlen":      func(db *session, a words) binding { return f1(db.StrLen, a[1]) },
	"getrange":    func(db *session, a words) binding { return f3(db.GetRange, a[1], a.int(2), a.int(3)) },
	"substr":      func(db *session, a words) binding { return f3(db.GetRange, a[1], a.int(2), a.int(3)) },
	"setrange":    func(db *session, a words) binding { return f3(db.SetRange, a[1], a.int(2), a[3]) },
	"digest":      func(db *session, a words) binding { return f1(db.Digest, a[1]) },
	"mget":        func(db *session, a words) binding { return v0(db.MGet, a[1:]...) },
	"mset":        func(db *session, a words) binding { return plain(func() error { return db.MSet(a[1:]...) }) },
	"msetnx":      func(db *session, a words) binding { return v0(db.MSetNX, a[1:]...) },
	"incr":        func(db *session, a words) binding { return f1(db.Incr, a[1]) },
	"decr":        func(db *session, a words) binding { return f1(db.Decr, a[1]) },
	"incrby":      func(db *session, a words) binding { return f2(db.IncrBy, a[1], a.int(2)) },
	"decrby":      func(db *session, a words) binding { return f2(db.DecrBy, a[1], a.int(2)) },
	"incrbyfloat": func(db *session, a words) binding { return f2(db.IncrByFloat, a[1], a.float(2)) },
	"set": func(db *session, a words) binding {
		ttl := a.ttl()
		if a.has("GET") {
			return f3(db.SetArgs, a[1], a[2], store.SetArgs{XX: a.has("XX"), Get: true, TTL: ttl})
		}
		return plain(func() error { return db.Set(a[1], a[2], ttl) })
	},
	"setex": func(db *session, a words) binding {
		ttl := a.seconds(2)
		return plain(func() error { return db.SetEx(a[1], a[3], ttl) })
	},
	"psetex": func(db *session, a words) binding {
		ttl := a.millis(2)
		return plain(func() error { return db.SetEx(a[1], a[3], ttl) })
	},
	"msetex": func(db *session, a words) binding {
		return v1(db.MSetEX, store.MSetEXArgs{TTL: a.ttl()}, a[2:][:2*a.int(1)]...)
	},
	"increx": func(db *session, a words) binding {
		if a.has("BYFLOAT") {
			return f2(db.IncrEXFloat, a[1], store.IncrEXArgs[float64]{By: a.float(3)})
		}
		return f2(db.IncrEXInt, a[1], store.IncrEXArgs[int64]{By: 1, UBound: store.Some(a.option("UBOUND"))})
	},
	"lcs": func(db *session, a words) binding {
		return f1(db.LCS, store.LCSQuery{Key1: a[1], Key2: a[2], Idx: a.has("IDX")})
	},
}

var keyBinders = binders{
	"exists":    func(db *session, a words) binding { return v0(db.Exists, a[1:]...) },
	"touch":     func(db *session, a words) binding { return v0(db.Touch, a[1:]...) },
	"type":      func(db *session, a words) binding { return f1(db.Type, a[1]) },
	"del":       func(db *session, a words) binding { return v0(db.Del, a[1:]...) },
	"unlink":    func(db *session, a words) binding { return v0(db.Unlink, a[1:]...) },
	"expire":    func(db *session, a words) binding { return f2(db.Expire, a[1], a.seconds(2)) },
	"pexpire":   func(db *session, a words) binding { return f2(db.PExpire, a[1], a.millis(2)) },
	"expireat":  func(db *session, a words) binding { return f2(db.ExpireAt, a[1], time.Unix(a.int(2), 0)) },
	"pexpireat": func(db *session, a words) binding { return f2(db.PExpireAt, a[1], time.UnixMilli(a.int(2))) },
	"ttl": func(db *session, a words) binding {
		return f0(func() (time.Duration, error) { return first(db.TTL(a[1])) })
	},
	"pttl": func(db *session, a words) binding {
		return f0(func() (time.Duration, error) { return first(db.PTTL(a[1])) })
	},
	"persist":  func(db *session, a words) binding { return f1(db.Persist, a[1]) },
	"rename":   func(db *session, a words) binding { return plain(func() error { return db.Rename(a[1], a[2]) }) },
	"renamenx": func(db *session, a words) binding { return f2(db.RenameNX, a[1], a[2]) },
	"move":     func(db *session, a words) binding { return f2(db.Move, a[1], int(a.int(2))) },
	"copy":     func(db *session, a words) binding { return f4(db.Copy, a[1], a[2], 0, a.has("REPLACE")) },
	"dump":     func(db *session, a words) binding { return f1(db.Dump, a[1]) },
	"restore": func(db *session, a words) binding {
		return plain(func() error { return db.RestoreReplace(a[1], 0, a[3]) })
	},
	"keys": func(db *session, a words) binding { return f1(db.Keys, a[1]) },
	"scan": func(db *session, _ words) binding {
		return f0(func() ([]string, error) { return first(db.Scan(0, "", 10)) })
	},
	"randomkey":       func(db *session, _ words) binding { return f0(db.RandomKey) },
	"object|encoding": func(db *session, a words) binding { return f1(db.ObjectEncoding, a[2]) },
	"object|idletime": func(db *session, a words) binding { return f1(db.ObjectIdleTime, a[2]) },
	"sort_ro": func(db *session, a words) binding {
		return f2(db.SortRO, a[1], store.Sort{Offset: a.int(3), Count: a.int(4)})
	},
	"expiretime": func(db *session, a words) binding {
		return f0(func() (time.Time, error) { return first(db.ExpireTime(a[1])) })
	},
	"pexpiretime": func(db *session, a words) binding {
		return f0(func() (time.Time, error) { return first(db.PExpireTime(a[1])) })
	},
	"sort": func(db *session, a words) binding {
		if a.has("STORE") {
			return f3(db.SortStore, a[1], a[3], store.Sort{})
		}
		if a.has("BY") {
			return f2(db.Sort, a[1], store.Sort{By: a[3], Get: a.after("GET")})
		}
		return f2(db.Sort, a[1], store.Sort{Alpha: a.has("ALPHA")})
	},
}

var bitBinders = binders{
	"getbit":      func(db *session, a words) binding { return f2(db.GetBit, a[1], a.int(2)) },
	"setbit":      func(db *session, a words) binding { return f3(db.SetBit, a[1], a.int(2), int(a.int(3))) },
	"bitcount":    func(db *session, a words) binding { return f2(db.BitCount, a[1], nil) },
	"bitpos":      func(db *session, a words) binding { return v2(db.BitPos, a[1], a.int(2)) },
	"bitfield_ro": func(db *session, a words) binding { return v1(db.BitFieldRO, a[1], a.field(3).Get()) },
	"pfadd":       func(db *session, a words) binding { return v1(db.PFAdd, a[1], a[2:]...) },
	"pfcount":     func(db *session, a words) binding { return v0(db.PFCount, a[1:]...) },
	"pfmerge":     func(db *session, a words) binding { return plain(func() error { return db.PFMerge(a[1], a[2:]...) }) },
	"bitfield": func(db *session, a words) binding {
		return v1(db.BitField, a[1], a.field(3).IncrBy(a.int(5), store.OverflowWrap), a.field(7).Get())
	},
	"bitop": func(db *session, a words) binding {
		switch a[1] {
		case "AND":
			return v1(db.BitOpAnd, a[2], a[3:]...)
		case "OR":
			return v1(db.BitOpOr, a[2], a[3:]...)
		case "XOR":
			return v1(db.BitOpXor, a[2], a[3:]...)
		case "ONE":
			return v1(db.BitOpOne, a[2], a[3:]...)
		}
		return f2(db.BitOpNot, a[2], a[3])
	},
}

var filterBinders = binders{
	"bf.add":      func(db *session, a words) binding { return f2(db.BFAdd, a[1], a[2]) },
	"bf.madd":     func(db *session, a words) binding { return v1(db.BFMAdd, a[1], a[2:]...) },
	"bf.exists":   func(db *session, a words) binding { return f2(db.BFExists, a[1], a[2]) },
	"bf.mexists":  func(db *session, a words) binding { return v1(db.BFMExists, a[1], a[2:]...) },
	"bf.card":     func(db *session, a words) binding { return f1(db.BFCard, a[1]) },
	"bf.info":     func(db *session, a words) binding { return f1(db.BFInfo, a[1]) },
	"bf.scandump": func(db *session, a words) binding { return f2(db.BFScanDump, a[1], a.int(2)) },
	"cf.add":      func(db *session, a words) binding { return f2(db.CFAdd, a[1], a[2]) },
	"cf.addnx":    func(db *session, a words) binding { return f2(db.CFAddNX, a[1], a[2]) },
	"cf.del":      func(db *session, a words) binding { return f2(db.CFDel, a[1], a[2]) },
	"cf.exists":   func(db *session, a words) binding { return f2(db.CFExists, a[1], a[2]) },
	"cf.mexists":  func(db *session, a words) binding { return v1(db.CFMExists, a[1], a[2:]...) },
	"cf.count":    func(db *session, a words) binding { return f2(db.CFCount, a[1], a[2]) },
	"cf.info":     func(db *session, a words) binding { return f1(db.CFInfo, a[1]) },
	"cf.scandump": func(db *session, a words) binding { return f2(db.CFScanDump, a[1], a.int(2)) },
	"bf.insert": func(db *session, a words) binding {
		return v2(db.BFInsert, a[1], store.BFInsertOptions{NoCreate: true}, a.after("ITEMS")...)
	},
	"bf.reserve": func(db *session, a words) binding {
		rate, capacity := a.float(2), a.int(3)
		return plain(func() error { return db.BFReserve(a[1], rate, capacity) })
	},
	"bf.loadchunk": func(db *session, a words) binding {
		at := a.int(2)
		return plain(func() error { return db.BFLoadChunk(a[1], at, a[3]) })
	},
	"cf.insert": func(db *session, a words) binding {
		return v2(db.CFInsert, a[1], store.CFInsertOptions{NoCreate: true}, a.after("ITEMS")...)
	},
	"cf.insertnx": func(db *session, a words) binding {
		return v2(db.CFInsertNX, a[1], store.CFInsertOptions{NoCreate: true}, a.after("ITEMS")...)
	},
	"cf.reserve": func(db *session, a words) binding {
		capacity := a.int(2)
		return plain(func() error { return db.CFReserve(a[1], capacity) })
	},
	"cf.loadchunk": func(db *session, a words) binding {
		at := a.int(2)
		return plain(func() error { return db.CFLoadChunk(a[1], at, a[3]) })
	},
}

// field parses a type such as u8, and the offset after it.
func (a words) field(i int) store.BitField {
	return store.BitField{Signed: a[i][0] == 'i', Width: int(words{a[i][1:]}.int(0)), Offset: a.int(i + 1)}
}
