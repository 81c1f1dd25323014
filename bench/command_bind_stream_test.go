package bench

import (
	"github.com/marrow/marrow/store"
	streams "github.com/marrow/marrow/stream"
)

var streamBinders = binders{
	"xtrim":                 func(db *session, a words) binding { return f2(db.XTrimMaxLen, a[1], a.int(3)) },
	"xdel":                  func(db *session, a words) binding { return v1(db.XDel, a[1], a.id(2)) },
	"xdelex":                func(db *session, a words) binding { return v2(db.XDelEx, a[1], streams.Acked, a.id(5)) },
	"xlen":                  func(db *session, a words) binding { return f1(db.XLen, a[1]) },
	"xrevrange":             func(db *session, a words) binding { return f4(db.XRevRangeN, a[1], a.id(2), a.id(3), a.int(5)) },
	"xack":                  func(db *session, a words) binding { return v2(db.XAck, a[1], a[2], a.id(3)) },
	"xgroup|destroy":        func(db *session, a words) binding { return f2(db.XGroupDestroy, a[2], a[3]) },
	"xgroup|createconsumer": func(db *session, a words) binding { return f3(db.XGroupCreateConsumer, a[2], a[3], a[4]) },
	"xgroup|delconsumer":    func(db *session, a words) binding { return f3(db.XGroupDelConsumer, a[2], a[3], a[4]) },
	"xinfo|stream":          func(db *session, a words) binding { return f1(db.XInfoStream, a[2]) },
	"xinfo|groups":          func(db *session, a words) binding { return f1(db.XInfoGroups, a[2]) },
	"xinfo|consumers":       func(db *session, a words) binding { return f2(db.XInfoConsumers, a[2], a[3]) },
	"xadd": func(db *session, a words) binding {
		add := store.XAddArgs{Stream: a[1], Values: a.after("*")}
		if a.has("MAXLEN") {
			add.Trim = streams.MaxLen(a.option("MAXLEN"))
		}
		return f1(db.XAdd, add)
	},
	"xrange": func(db *session, a words) binding {
		if a.has("COUNT") {
			return f4(db.XRangeN, a[1], a.id(2), a.id(3), a.int(5))
		}
		return f3(db.XRange, a[1], a.id(2), a.id(3))
	},
	"xread": func(db *session, a words) binding {
		return f2(db.XRead, background, store.XReadArgs{Count: a.int(2), Streams: a[4:5], From: []store.XStart{a.start(5)}})
	},
	"xreadgroup": func(db *session, a words) binding {
		read := store.XReadGroupArgs{Group: a[2], Consumer: a[3], Count: a.int(5), Streams: a[7:8], From: []store.XStart{a.start(8)}}
		return f2(db.XReadGroup, background, read)
	},
	"xackdel": func(db *session, a words) binding {
		id := a.id(5)
		return f0(func() ([]streams.Outcome, error) { return db.XAckDel(a[1], a[2], streams.KeepRef, id) })
	},
	"xnack": func(db *session, a words) binding {
		return f1(db.XNack, store.XNackArgs{Stream: a[1], Group: a[2], Mode: streams.Fail, IDs: []store.XID{a.id(6)}})
	},
	"xclaim": func(db *session, a words) binding {
		return f1(db.XClaim, store.XClaimArgs{Stream: a[1], Group: a[2], Consumer: a[3], Messages: []store.XID{a.id(5)}})
	},
	"xautoclaim": func(db *session, a words) binding {
		return f1(db.XAutoClaim, store.XAutoClaimArgs{Stream: a[1], Group: a[2], Consumer: a[3], Count: a.option("COUNT")})
	},
	"xpending": func(db *session, a words) binding {
		if len(a) > 3 {
			return f1(db.XPendingExt, store.XPendingExtArgs{Stream: a[1], Group: a[2], Count: store.Some(a.int(5))})
		}
		return f2(db.XPending, a[1], a[2])
	},
	"xsetid": func(db *session, a words) binding {
		id := a.id(2)
		return plain(func() error { return db.XSetID(a[1], id, store.XSetIDArgs{}) })
	},
	"xcfgset": func(db *session, a words) binding {
		settings := store.XCfgSetArgs{Stream: a[1], Duration: a.seconds(3)}
		return plain(func() error { return db.XCfgSet(settings) })
	},
	"xidmprecord": func(db *session, a words) binding {
		id := a.id(4)
		return plain(func() error { return db.XIdmpRecord(a[1], a[2], a[3], id) })
	},
	"xgroup|create": func(db *session, a words) binding {
		start := a.start(4)
		return plain(func() error { return db.XGroupCreate(a[2], a[3], start) })
	},
	"xgroup|setid": func(db *session, a words) binding {
		start := a.start(4)
		return plain(func() error { return db.XGroupSetID(a[2], a[3], start) })
	},
}

var messageBinders = binders{
	"publish":              func(db *session, a words) binding { return f2(db.Publish, a[1], a[2]) },
	"spublish":             func(db *session, a words) binding { return f2(db.SPublish, a[1], a[2]) },
	"pubsub|channels":      func(db *session, _ words) binding { return f1(db.PubSubChannels, "*") },
	"pubsub|numpat":        func(db *session, _ words) binding { return f0(db.PubSubNumPat) },
	"pubsub|numsub":        func(db *session, a words) binding { return v0(db.PubSubNumSub, a[2:]...) },
	"pubsub|shardchannels": func(db *session, _ words) binding { return f1(db.PubSubShardChannels, "*") },
	"pubsub|shardnumsub":   func(db *session, a words) binding { return v0(db.PubSubShardNumSub, a[2:]...) },
	"subscribe": func(db *session, a words) binding {
		return plain(func() error { return db.subscription.Subscribe(a[1]) })
	},
	"psubscribe": func(db *session, a words) binding {
		return plain(func() error { return db.subscription.PSubscribe(a[1]) })
	},
	"ssubscribe": func(db *session, a words) binding {
		return plain(func() error { return db.subscription.SSubscribe(a[1]) })
	},
	"unwatch": func(db *session, _ words) binding { return plain(func() error { db.watch.Close(); return nil }) },
	"unsubscribe": func(db *session, a words) binding {
		return plain(func() error { db.subscription.Unsubscribe(a[1]); return nil })
	},
	"punsubscribe": func(db *session, a words) binding {
		return plain(func() error { db.subscription.PUnsubscribe(a[1]); return nil })
	},
	"sunsubscribe": func(db *session, a words) binding {
		return plain(func() error { db.subscription.SUnsubscribe(a[1]); return nil })
	},
	"watch": func(db *session, a words) binding {
		return plain(func() (err error) { db.watch, err = db.Watch(a[1]); return err })
	},
	"exec": func(db *session, _ words) binding {
		keys := []string{"counter", "other"}
		return plain(func() error { return db.Atomic(keys, countAndSet) })
	},
}

// countAndSet is the transaction of EXEC's case.
func countAndSet(tx *store.Tx) error {
	if _, err := tx.Incr("counter"); err != nil {
		return err
	}
	return tx.Set("other", "value", 0)
}

func (a words) start(i int) store.XStart {
	if a[i] == "$" || a[i] == ">" {
		return store.XNew()
	}
	return store.XAfter(a.id(i))
}
