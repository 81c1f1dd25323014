package store_test

import (
	"fmt"
	"strconv"
	"strings"
	"testing"

	"github.com/marrow/marrow/internal/testenv"
)

func TestSetCommandsMatchRedis(t *testing.T) {
	keyedScales(t, func(w *twin, spread int) {
		db := w.db
		key := func() string { return fmt.Sprint("s", w.rng.IntN(3)) }
		keys := func() []string { return []string{key(), key(), key()}[:1+w.rng.IntN(3)] }
		integer := func() string { return strconv.Itoa(w.rng.IntN(pick(w, 4, spread, 4*spread)) - 2) }
		member := func() string {
			if w.rng.IntN(6) > 0 {
				return integer()
			}
			return pick(w, "", "a", "b", "012", "\x00", "70000", "-9223372036854775808", strings.Repeat("m", pick(w, 10, 11, 64, 65, 255)))
		}
		members := func() []string { return severalOf(w, spread, pick(w, integer, integer, member)) }
		sadd := func(k string) { ms := members(); w.is(db.SAdd(k, ms...)).like(commandOf(ms, "SADD", k)...) }
		steps := []func(k string){
			sadd, sadd, sadd, sadd,
			func(k string) { disturb(w, k) },
			func(k string) { ms := members(); w.is(db.SRem(k, ms...)).like(commandOf(ms, "SREM", k)...) },
			func(k string) {
				ms := members()
				w.is(db.SMIsMember(k, ms...)).like(commandOf(ms, "SMISMEMBER", k)...)
				w.is(db.SIsMember(k, ms[0])).like("SISMEMBER", k, ms[0])
				w.is(db.SCard(k)).like("SCARD", k)
			},
			func(k string) { to, m := key(), member(); w.is(db.SMove(k, to, m)).like("SMOVE", k, to, m) },
			func(k string) {
				if m, err := db.SPop(k); err != nil {
					w.is(m, err).like("SPOP", k)
				} else {
					w.is(1, nil).like("SREM", k, m)
				}
			},
			func(k string) {
				n := pick[int64](w, -1, 0, 2, 1e6)
				if ms, err := db.SPopN(k, n); len(ms) == 0 || n > 2 {
					w.is(ms, err).likeInAnyOrder("SPOP", k, n)
				} else {
					w.is(len(ms), nil).like(commandOf(ms, "SREM", k)...)
				}
			},
			func(k string) {
				w.is(db.SRandMemberN(k, 1e6)).likeInAnyOrder("SRANDMEMBER", k, 1e6)
				if m, err := db.SRandMember(k); err != nil {
					w.is(m, err).like("SRANDMEMBER", k)
				} else {
					w.is(true, nil).like("SISMEMBER", k, m)
				}
			},
			func(string) {
				ks, limit := keys(), pick[int64](w, -1, 0, 1, 3)
				w.is(db.SInter(ks...)).likeInAnyOrder(commandOf(ks, "SINTER")...)
				w.is(db.SUnion(ks...)).likeInAnyOrder(commandOf(ks, "SUNION")...)
				w.is(db.SDiff(ks...)).likeInAnyOrder(commandOf(ks, "SDIFF")...)
				w.is(db.SInterCard(limit, ks...)).like(append(commandOf(ks, "SINTERCARD", len(ks)), "LIMIT", limit)...)
			},
			func(k string) { ks := keys(); w.is(db.SInterStore(k, ks...)).like(commandOf(ks, "SINTERSTORE", k)...) },
			func(k string) { ks := keys(); w.is(db.SUnionStore(k, ks...)).like(commandOf(ks, "SUNIONSTORE", k)...) },
			// With more keys, Redis may leave the result in the first one's encoding.
			func(k string) { a, b := key(), key(); w.is(db.SDiffStore(k, a, b)).like("SDIFFSTORE", k, a, b) },
			func(k string) {
				sameScan(w, db.SScan, w.redis.SScan, k, pick(w, "*", "-*", "?", "*[1-3]"))
			},
		}
		for i := range testenv.Rounds(6000) / (2 + spread/100) {
			k := key()
			pick(w, steps...)(k)
			w.sameKey(k)
			if i%10 == 0 {
				w.is(db.SMembers(k)).likeInAnyOrder("SMEMBERS", k)
			}
		}
	})
}
