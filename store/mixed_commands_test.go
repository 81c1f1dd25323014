package store_test

import (
	"context"
	"errors"
	"math/rand/v2"
	"strings"
	"time"

	"github.com/marrow/marrow/internal/mem"
	"github.com/marrow/marrow/store"
	"github.com/marrow/marrow/stream"
)

// The kinds of key.
const (
	aString = iota
	aList
	aHash
	aSet
	aZSet
	aStream
	aBloom
	aCuckoo
	aSketch
	kindsOfKey
)

// scribble replaces every byte of an argument once its command has returned.
const scribble = "\xee"

// player runs random commands, on keys that mostly have the right type. It only lends its arguments.
type player struct {
	*rand.Rand
	db   *store.DB
	keys int // of each kind
	lent [][]byte
}

// move is a command. It returns any strings that the store has handed out.
type move func(p *player) (any, error)

func (p *player) play(moves []move) (any, error) {
	result, err := moves[p.IntN(len(moves))](p)
	for _, b := range p.lent {
		copy(b, strings.Repeat(scribble, len(b)))
	}
	p.lent = p.lent[:0]
	return result, err
}

func (p *player) lend(s string) string {
	b := []byte(s)
	p.lent = append(p.lent, b)
	return mem.String(b)
}

func (p *player) key(kind int) string {
	if p.IntN(30) == 0 {
		kind = p.IntN(kindsOfKey)
	}
	return p.lend(keyN(p.IntN(1+p.IntN(p.keys))*kindsOfKey + kind))
}

func (p *player) anyKey() string { return p.key(p.IntN(kindsOfKey)) }

func (p *player) item() string {
	return p.lend(keyN(p.IntN(40))[p.IntN(2)*4:] + strings.Repeat("x", p.IntN(20)/19*p.IntN(700)))
}

func (p *player) items() []string     { return []string{p.item(), p.item(), p.item(), p.item()} }
func (p *player) name() string        { return p.lend("name" + string(rune('a'+p.IntN(2)))) }
func (p *player) id() store.XID       { return store.XID{Ms: 1, Seq: p.Uint64N(12)} }
func (p *player) ids() []store.XID    { return []store.XID{p.id(), p.id(), p.id()} }
func (p *player) ttl() time.Duration  { return time.Duration(p.IntN(3)) * 5 * time.Millisecond }
func (p *player) flip() bool          { return p.IntN(2) == 0 }
func (p *player) ref() stream.RefMode { return stream.RefMode(p.IntN(3)) }

func (p *player) readGroup(block bool) (any, error) {
	a := store.XReadGroupArgs{Group: p.name(), Consumer: p.name(), Streams: []string{p.key(aStream)}, Count: p.Int64N(4), NoAck: p.IntN(4) == 0}
	if a.Claim.OK = p.flip(); p.IntN(4) == 0 {
		a.From = []store.XStart{store.XAfter(store.XID{})}
	}
	if block {
		a.Block, a.Timeout, a.Claim.Value = true, patience, time.Millisecond
	}
	return messagesOf(p.db.XReadGroup(context.Background(), a))
}

// messagesOf leaves out the names of the streams, which are the caller's own strings.
func messagesOf(got []store.XStream, err error) (any, error) {
	if err != nil {
		return nil, err
	}
	return got[0].Messages, nil
}

func valueOf[T any](_ string, value T, err error) (any, error) { return value, err }

var plainMoves = []move{
	func(p *player) (any, error) { return nil, p.db.Set(p.key(aString), p.item(), p.ttl()) },
	func(p *player) (any, error) { return p.db.Get(p.key(aString)) },
	func(p *player) (any, error) { return p.db.MGet(p.key(aString), p.key(aSketch)) },
	func(p *player) (any, error) { return p.db.GetEx(p.key(aString), p.ttl()) },
	func(p *player) (any, error) { return p.db.GetSet(p.key(aString), p.item()) },
	func(p *player) (any, error) { return p.db.GetRange(p.key(aString), 0, -1) },
	func(p *player) (any, error) { return p.db.Append(p.key(aString), p.item()) },
	func(p *player) (any, error) { return p.db.SetRange(p.key(aString), p.Int64N(9), p.item()) },
	func(p *player) (any, error) {
		return nil, p.db.MSet(p.key(aString), p.item(), p.key(aString), p.item())
	},
	func(p *player) (any, error) { return p.db.SetBit(p.key(aString), p.Int64N(1<<p.IntN(14)), p.IntN(2)) },
	func(p *player) (any, error) { return p.db.BitCount(p.key(aString), nil) },
	func(p *player) (any, error) { return p.db.BitOpAnd(p.key(aString), p.key(aString), p.key(aString)) },
	func(p *player) (any, error) {
		return p.db.BitField(p.key(aString), store.BitField{Offset: p.Int64N(99), Width: 7}.IncrBy(3, store.OverflowWrap))
	},
	func(p *player) (any, error) {
		return p.db.LCS(store.LCSQuery{Key1: p.key(aString), Key2: p.key(aString)})
	},

	func(p *player) (any, error) { return p.db.PFAdd(p.key(aSketch), p.items()...) },
	func(p *player) (any, error) { return p.db.PFCount(p.key(aSketch)) },
	func(p *player) (any, error) { return nil, p.db.PFMerge(p.key(aSketch), p.key(aSketch)) },

	func(p *player) (any, error) { return p.db.RPush(p.key(aList), p.items()...) },
	func(p *player) (any, error) { return p.db.LPop(p.key(aList)) },
	func(p *player) (any, error) { return p.db.RPopLPush(p.key(aList), p.key(aList)) },
	func(p *player) (any, error) { return p.db.LRange(p.key(aList), 0, 20) },
	func(p *player) (any, error) { return p.db.Sort(p.key(aList), store.Sort{Alpha: true, Count: 9}) },
	func(p *player) (any, error) {
		return p.db.SortStore(p.key(aSet), p.key(aList), store.Sort{Alpha: true, Get: []string{p.lend("key:*")}})
	},

	func(p *player) (any, error) { return p.db.HSet(p.key(aHash), p.items()...) },
	func(p *player) (any, error) { return p.db.HGetDel(p.key(aHash), p.item()) },
	func(p *player) (any, error) { return p.db.HGetAll(p.key(aHash)) },
	func(p *player) (any, error) { return p.db.HMGet(p.key(aHash), p.items()...) },
	func(p *player) (any, error) { return p.db.HRandFieldWithValues(p.key(aHash), p.Int64N(9)-4) },
	func(p *player) (any, error) { return p.db.HExpire(p.key(aHash), p.ttl(), p.items()...) },
	func(p *player) (any, error) { return p.db.HPersist(p.key(aHash), p.items()...) },
	func(p *player) (any, error) {
		return p.db.HSetEXWithArgs(p.key(aHash), store.HSetEXOptions{TTL: p.ttl() * 4}, p.items()...)
	},
	func(p *player) (any, error) {
		return p.db.HGetEXWithArgs(p.key(aHash), store.HGetEXOptions{TTL: p.ttl()}, p.items()...)
	},

	func(p *player) (any, error) { return p.db.SAdd(p.key(aSet), p.item(), "1") },
	func(p *player) (any, error) { return p.db.SPop(p.key(aSet)) },
	func(p *player) (any, error) { return p.db.SMove(p.key(aSet), p.key(aSet), "1") },
	func(p *player) (any, error) { return p.db.SUnion(p.key(aSet), p.key(aSet)) },
	func(p *player) (any, error) { return p.db.SUnionStore(p.key(aSet), p.key(aSet), p.key(aSet)) },

	func(p *player) (any, error) { return p.db.ZIncrBy(p.key(aZSet), 1, p.item()) },
	func(p *player) (any, error) { return p.db.ZRem(p.key(aZSet), p.item()) },
	func(p *player) (any, error) { return p.db.ZDiffStore(p.key(aZSet), p.key(aZSet), p.key(aSet)) },
	func(p *player) (any, error) {
		return p.db.GeoAdd(p.key(aZSet), store.GeoLocation{Name: p.item(), Longitude: p.Float64(), Latitude: p.Float64()})
	},
	func(p *player) (any, error) { return p.db.GeoSearch(p.key(aZSet), store.GeoSearchQuery{Radius: 1e5}) },
	func(p *player) (any, error) {
		return p.db.GeoSearchStore(p.key(aZSet), p.key(aZSet), store.GeoSearchStoreQuery{GeoSearchQuery: store.GeoSearchQuery{Radius: 99}})
	},

	func(p *player) (any, error) {
		return p.db.XAdd(store.XAddArgs{Stream: p.key(aStream), ID: store.XID{Ms: 1}, AutoSeq: true, Values: p.items()})
	},
	func(p *player) (any, error) {
		a := store.XAddArgs{Stream: p.key(aStream), Values: p.items(), Trim: stream.MaxLen(p.Int64N(20))}
		if a.Trim.Mode = p.ref(); p.IntN(9) == 0 {
			a.ProducerID, a.IdempotentID = p.name(), p.item()
		} else {
			a.ID, a.AutoSeq = store.XID{Ms: 1}, true
		}
		return p.db.XAdd(a)
	},
	func(p *player) (any, error) { return p.db.XRange(p.key(aStream), p.id(), stream.MaxID()) },
	func(p *player) (any, error) { return p.db.XDelEx(p.key(aStream), p.ref(), p.ids()...) },
	func(p *player) (any, error) {
		return nil, p.db.XGroupCreateMkStream(p.key(aStream), p.name(), store.XAfter(store.XID{}))
	},
	func(p *player) (any, error) { return p.readGroup(false) },
	func(p *player) (any, error) { return p.db.XAckDel(p.key(aStream), p.name(), p.ref(), p.ids()...) },
	func(p *player) (any, error) {
		return p.db.XNack(store.XNackArgs{Stream: p.key(aStream), Group: p.name(), IDs: p.ids(), Force: p.flip()})
	},
	func(p *player) (any, error) {
		return p.db.XClaim(store.XClaimArgs{Stream: p.key(aStream), Group: p.name(), Consumer: p.name(), Messages: p.ids(), Idle: p.ttl(), Force: p.flip()})
	},
	func(p *player) (any, error) {
		return p.db.XAutoClaim(store.XAutoClaimArgs{Stream: p.key(aStream), Group: p.name(), Consumer: p.name()})
	},
	func(p *player) (any, error) {
		if p.IntN(9) == 0 {
			return p.db.XGroupDestroy(p.key(aStream), p.name())
		}
		return p.db.XGroupDelConsumer(p.key(aStream), p.name(), p.name())
	},
	func(p *player) (any, error) { return p.db.XInfoStreamFull(p.key(aStream), 5) },

	func(p *player) (any, error) {
		return p.db.BFInsert(p.key(aBloom), store.BFInsertOptions{Capacity: 4}, p.items()...)
	},
	func(p *player) (any, error) { return p.db.BFExists(p.key(aBloom), p.item()) },
	func(p *player) (any, error) { return p.db.BFScanDump(p.key(aBloom), p.Int64N(2)) },
	func(p *player) (any, error) {
		return p.db.CFInsert(p.key(aCuckoo), store.CFInsertOptions{Capacity: 8}, p.items()...)
	},
	func(p *player) (any, error) { return p.db.CFDel(p.key(aCuckoo), p.item()) },
	func(p *player) (any, error) {
		chunk, err := p.db.CFScanDump(p.key(aCuckoo), 0)
		if err != nil {
			return nil, err
		}
		return nil, p.db.CFLoadChunk(p.key(aCuckoo), chunk.Iter, p.lend(chunk.Data))
	},

	func(p *player) (any, error) { return p.db.Expire(p.anyKey(), p.ttl()*1e3) },
	func(p *player) (any, error) { return p.db.Expire(p.anyKey(), 9*p.ttl()) },
	func(p *player) (any, error) { return p.db.RandomKey() },
	func(p *player) (any, error) {
		kind := p.IntN(kindsOfKey)
		return nil, p.db.Rename(p.key(kind), p.key(kind))
	},
	func(p *player) (any, error) {
		kind := p.IntN(kindsOfKey)
		return p.db.Copy(p.key(kind), p.key(kind), 1, true)
	},
	func(p *player) (any, error) { return p.db.Move(p.anyKey(), 2) },
	func(p *player) (any, error) {
		kind := p.IntN(kindsOfKey)
		value, at, err := p.db.Export(p.key(kind))
		if err != nil {
			return nil, err
		}
		return nil, p.db.Import(p.key(kind), value, at)
	},
	func(p *player) (any, error) { return p.db.Publish(p.name(), p.item()) },
	func(p *player) (any, error) {
		a, b := p.key(aString), p.key(aHash)
		return nil, p.db.Atomic([]string{a, b}, func(tx *store.Tx) error {
			return errors.Join(tx.Set(a, p.item(), p.ttl()), errOf(tx.HSet(b, p.item(), p.item())))
		})
	},
	func(p *player) (any, error) {
		key := p.key(aList)
		w, err := p.db.Watch(key, p.anyKey())
		if err != nil {
			return nil, err
		}
		return nil, w.Atomic(nil, func(tx *store.Tx) error { return errOf(tx.LPush(key, p.item())) })
	},
}

// patience is how long a blocked caller waits.
const patience = 2 * time.Millisecond

var blockingMoves = []move{
	func(p *player) (any, error) {
		return valueOf(p.db.BLPop(context.Background(), patience, p.key(aList), p.key(aList)))
	},
	func(p *player) (any, error) {
		return p.db.BRPopLPush(context.Background(), p.key(aList), p.key(aList), patience)
	},
	func(p *player) (any, error) {
		return valueOf(p.db.BZPopMin(context.Background(), patience, p.key(aZSet)))
	},
	func(p *player) (any, error) { return p.readGroup(true) },
	func(p *player) (any, error) {
		return messagesOf(p.db.XRead(context.Background(), store.XReadArgs{Streams: []string{p.key(aStream), p.key(aStream)}, Block: true, Timeout: patience}))
	},
}

// upheavals touch the whole store.
var upheavals = []move{
	func(p *player) (any, error) { return nil, p.db.SwapDB(0, 1+p.IntN(2)) },
	func(p *player) (any, error) { return nil, p.db.Reconfigure(p.changeOptions) },
	func(p *player) (any, error) { return nil, p.db.Reconfigure(p.changeOptions) },
	func(p *player) (any, error) {
		switch p.IntN(8) {
		case 0:
			return nil, p.db.FlushAll()
		case 1:
			return nil, p.db.FlushDB()
		case 2, 3, 4:
			return p.db.Compact(context.Background())
		case 5:
			return p.db.BigKeys(context.Background(), store.BigKeysArgs{ByLen: true})
		}
		return p.db.Stats(), nil
	},
}

func (p *player) changeOptions(o *store.Options) {
	policies := []store.Policy{store.NoEviction, store.Adaptive, store.AllKeysLRU, store.AllKeysLFU, store.AllKeysRandom, store.VolatileLRU, store.VolatileTTL}
	o.Policy, o.LazyExpiry = policies[p.IntN(len(policies))], p.IntN(4) == 0
	o.MaxMemory, o.MaxKeys = p.Int64N(4)*64<<10, p.IntN(3)*60
	if o.KeyspaceEvents = 0; p.flip() {
		o.KeyspaceEvents = everyEvent
	}
	if o.Encodings = tightEncodings; p.flip() {
		o.Encodings = store.Options{}.Encodings
	}
}
