package limit

import (
	"math/bits"
	"time"
)

// tokenBucket keeps no tokens, only the time at which a key's bucket will be full. A token
// seldom takes whole nanoseconds, so times are exact fractions, and nothing drifts.
type tokenBucket struct {
	limit, per uint64
	one, fill  span // to gain a token, and a whole bucket
}

// A span is whole - short/limit nanoseconds, with 0 <= short < limit: so whole is it rounded up.
// An entry's idle and count are one too.
type span struct{ whole, short int64 }

func newTokenBucket(r Rule) *tokenBucket {
	b := &tokenBucket{limit: uint64(r.Limit), per: uint64(r.Per)}
	b.one, b.fill = b.timeFor(1), b.timeFor(r.Capacity())
	return b
}

func (b *tokenBucket) take(e *entry[struct{}], now int64, cost int) (Decision, bool) {
	var owed span // until the bucket is full
	if e.idle > now {
		owed = span{e.idle - now, e.count}
	}
	price := b.one
	if cost != 1 {
		price = b.timeFor(cost)
	}
	have := b.sub(b.fill, owed)
	if lack := b.sub(price, have); lack.whole > 0 {
		d := Decision{RetryAfter: time.Duration(lack.whole)}
		if cost > 1 {
			d.Remaining = b.tokensIn(have)
		}
		return d, true
	}
	have = b.sub(have, price)
	owed = b.sub(b.fill, have)
	e.idle, e.count = now+owed.whole, owed.short
	return Decision{Allowed: true, Remaining: b.tokensIn(have)}, true
}

func (b *tokenBucket) sub(x, y span) span {
	d := span{x.whole - y.whole, x.short - y.short}
	borrow := d.short >> 63
	return span{d.whole - borrow, d.short + int64(b.limit)&borrow}
}

// timeFor returns how long so many tokens take. The rule's check has made sure that it fits.
func (b *tokenBucket) timeFor(tokens int) span {
	hi, lo := bits.Mul64(uint64(tokens), b.per)
	whole, over := bits.Div64(hi, lo, b.limit)
	if over == 0 {
		return span{int64(whole), 0}
	}
	return span{int64(whole) + 1, int64(b.limit - over)}
}

// tokensIn returns the whole tokens gained in a span from 0 to fill.
func (b *tokenBucket) tokensIn(s span) int {
	hi, lo := bits.Mul64(uint64(s.whole), b.limit)
	lo, borrow := bits.Sub64(lo, uint64(s.short), 0)
	tokens, _ := bits.Div64(hi-borrow, lo, b.per)
	return int(tokens)
}
