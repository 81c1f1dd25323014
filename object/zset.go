package object

import (
	"math"
	"slices"

	"github.com/marrow/marrow/internal/mem"
	"github.com/marrow/marrow/listpack"
	"github.com/marrow/marrow/skiplist"
	"github.com/marrow/marrow/zset"
)

// Z is a member of a sorted set, with its score.
type Z struct {
	Score  float64
	Member string
}

// ZSet is a sorted set. It is a listpack until it passes ZSetMaxListpackEntries or
// ZSetMaxListpackValue, and from then on a [zset.Set], which Redis calls a skiplist.
// As in Redis, a listpack stores a score of -0 as 0.
// The zero ZSet is empty, and follows [DefaultConfig].
type ZSet struct {
	cfg   *Config
	small zpack
	big   *zset.Set
}

// NewZSet returns an empty sorted set.
func NewZSet(cfg Config) *ZSet { return &ZSet{cfg: &cfg} }

// Wrap makes z a view of the result of [ZSet.Packed], without copying or checking it.
// Changes use its spare capacity. Nil gives an empty sorted set.
func (z *ZSet) Wrap(cfg *Config, packed []byte) {
	z.cfg, z.small, z.big = cfg, zpack{listpack.Wrap(packed)}, nil
}

// Packed lends the listpack until the next change. It is nil for a skiplist.
func (z *ZSet) Packed() []byte {
	if z.big != nil {
		return nil
	}
	return z.small.Bytes()
}

// Clone returns a deep copy with the same encoding.
func (z *ZSet) Clone() *ZSet {
	if z.big != nil {
		return &ZSet{cfg: z.cfg, big: z.big.Clone()}
	}
	return &ZSet{cfg: z.cfg, small: zpack{z.small.Clone()}}
}

// Type returns [TypeZSet].
func (*ZSet) Type() Type { return TypeZSet }

// Encoding returns [Listpack] or [Skiplist].
func (z *ZSet) Encoding() Encoding {
	if z.big != nil {
		return Skiplist
	}
	return Listpack
}

// Len returns the number of members.
func (z *ZSet) Len() int {
	if z.big != nil {
		return z.big.Len()
	}
	return z.small.pairs()
}

// MemoryUsage returns the heap bytes that the sorted set holds, apart from its [Config].
func (z *ZSet) MemoryUsage() int {
	size := mem.ScanSize(mem.SizeOf[ZSet]())
	if z.big != nil {
		return size + z.big.MemoryUsage()
	}
	return size + z.small.MemoryUsage()
}

// Reserve announces n members to be added at once. As in ZADD, a listpack
// converts if they alone are too many for it, even if they prove to be repeats.
func (z *ZSet) Reserve(n int) {
	if z.big == nil && n > z.cfg.orDefault().ZSetMaxListpackEntries {
		z.convert(n)
	}
}

// Shrink gives back the room that [ZSet.Reserve] set aside for members that never came.
func (z *ZSet) Shrink() {
	if z.big != nil {
		z.big.Shrink()
	}
}

// convert moves to the big encoding, with room for at least n members.
func (z *ZSet) convert(n int) {
	big := zset.New()
	big.Reserve(max(n, z.small.pairs()))
	for _, m := range z.appendRanks(nil, 0, z.Len(), false) {
		_, _ = big.Add(m.Member, m.Score) // a listpack holds nothing that Add refuses
	}
	z.small, z.big = zpack{}, big
}

// Fill replaces the contents of z with different members that are already in order, and have
// no NaN among their scores. It takes O(n) time.
func (z *ZSet) Fill(sorted []Z) {
	cfg := z.cfg.orDefault()
	*z = ZSet{cfg: z.cfg}
	tooLong := func(m Z) bool { return len(m.Member) > cfg.ZSetMaxListpackValue }
	if len(sorted) <= cfg.ZSetMaxListpackEntries && !slices.ContainsFunc(sorted, tooLong) && z.small.fill(sorted) {
		return
	}
	z.small, z.big = zpack{}, skiplistOf(sorted)
}

// skiplistOf returns what adding each member to a new set would make.
func skiplistOf(members []Z) *zset.Set {
	entries := make([]skiplist.Entry, 0, len(members))
	for _, m := range members {
		if e, err := skiplist.NewEntry(m.Member, m.Score); err == nil {
			entries = append(entries, e)
		}
	}
	big, distinct := zset.FromEntries(entries)
	if !distinct {
		big = zset.New()
		for _, e := range entries {
			_, _ = big.Add(e.Member(), e.Score()) // NewEntry has checked them
		}
	}
	return big
}

// Add sets a member's score, and reports whether the member is new.
// It fails with [zset.ErrNaN] or [zset.ErrTooLong], and then changes nothing.
func (z *ZSet) Add(member string, score float64) (added bool, err error) {
	err = z.Update(member, func(_ float64, found bool) (float64, bool) {
		added = !found
		return score, true
	})
	return added && err == nil, err
}

// Update sets a member's score to what decide returns, unless it returns false, with one lookup.
// decide is given the present score, or 0 and false, and must not change the sorted set.
// Update fails as [ZSet.Add] does.
func (z *ZSet) Update(member string, decide func(old float64, found bool) (float64, bool)) error {
	if z.big != nil {
		return z.big.Update(member, decide)
	}
	p, old, found := z.small.find(member)
	score, ok := decide(old, found)
	switch {
	case !ok || found && score == old:
		return nil
	case math.IsNaN(score):
		return zset.ErrNaN
	case len(member) > skiplist.MaxMemberLen:
		return zset.ErrTooLong
	}
	cfg := z.cfg.orDefault()
	fits := found || z.small.pairs() < cfg.ZSetMaxListpackEntries && len(member) <= cfg.ZSetMaxListpackValue
	if fits && z.small.put(p, member, score) {
		return nil
	}
	z.convert(0)
	_, err := z.big.Add(member, score)
	return err
}

// Score returns a member's score.
func (z *ZSet) Score(member string) (float64, bool) {
	if z.big != nil {
		return z.big.Score(member)
	}
	_, score, ok := z.small.find(member)
	return score, ok
}

// Contains reports whether member is in the sorted set.
func (z *ZSet) Contains(member string) bool {
	if z.big != nil {
		return z.big.Contains(member)
	}
	return z.small.Lookup(member, 2) != listpack.End
}

// Rank returns the number of members that sort before member.
func (z *ZSet) Rank(member string) (int, bool) {
	if z.big != nil {
		return z.big.Rank(member)
	}
	return z.small.rank(member)
}

// Remove deletes a member, and reports whether it was there.
func (z *ZSet) Remove(member string) bool {
	if z.big != nil {
		return z.big.Remove(member)
	}
	return z.small.remove(member)
}
