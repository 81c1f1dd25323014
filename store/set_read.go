package store

import (
	"iter"

	"github.com/marrow/marrow/object"
)

// SCard returns the number of members.
func (c *commands) SCard(key string) (n int64, err error) {
	err = sets.view(c, key, func(s object.Set) { n = int64(s.Len()) })
	return n, err
}

// SIsMember reports whether a set has a member.
func (c *commands) SIsMember(key, member string) (ok bool, err error) {
	err = sets.view(c, key, func(s object.Set) { ok = s.Contains(member) })
	return ok, err
}

// SMIsMember is [DB.SIsMember] for several members.
func (c *commands) SMIsMember(key string, members ...string) (found []bool, err error) {
	if len(members) == 0 {
		return nil, errNoMembers
	}
	err = sets.view(c, key, func(s object.Set) {
		found = make([]bool, len(members))
		for i, member := range members {
			found[i] = s.Contains(member)
		}
	})
	return found, err
}

// SMembers returns the members, in no order.
func (c *commands) SMembers(key string) (members []string, err error) {
	err = sets.view(c, key, func(s object.Set) { members = s.AppendTo([]string{}) })
	return members, err
}

// SMembersMap is [DB.SMembers] as the keys of a map.
func (c *commands) SMembersMap(key string) (members map[string]struct{}, err error) {
	err = sets.view(c, key, func(s object.Set) {
		members = make(map[string]struct{}, s.Len())
		for member := range s.All() {
			members[member] = struct{}{}
		}
	})
	return members, err
}

// SRandMember returns a random member, or [ErrNotFound] if the key is missing.
func (c *commands) SRandMember(key string) (member string, err error) {
	var ok bool
	err = sets.view(c, key, func(s object.Set) { member, ok = s.Random(nil) })
	return member, orNotFound(ok, err)
}

// SRandMemberN returns count different members in random order, or all if there are fewer.
// A negative count asks for that many with repeats allowed, up to [MaxRepeats].
func (c *commands) SRandMemberN(key string, count int64) (members []string, err error) {
	if count < -MaxRepeats {
		return nil, errTooManyRepeats
	}
	err = sets.view(c, key, func(s object.Set) {
		n := sampleSize(count, s.Len())
		keep := func(member string) bool {
			members = append(members, member)
			return true
		}
		if members = make([]string, 0, n); count < 0 {
			s.SampleWithRepeats(n, nil)(keep)
		} else {
			s.Sample(n, nil)(keep)
		}
	})
	return members, err
}

// SScan is [DB.Scan] for the members of a set. An intset or a listpack comes back
// whole, whatever the cursor and the count.
func (c *commands) SScan(key string, cursor uint64, match string, count int64) (members []string, next uint64, err error) {
	n, err := scanCount(count)
	if err != nil {
		return nil, 0, err
	}
	err = sets.view(c, key, func(s object.Set) { members, next = s.Scan(nil, cursor, n) })
	return matching(members, match, 1), next, err
}

// SScanSeq yields the members of a whole [DB.SScan]. The loop body may use the store. An error ends the loop.
func (c *commands) SScanSeq(key, match string) iter.Seq2[string, error] {
	return paged(func(cursor uint64) ([]string, uint64, error) { return c.SScan(key, cursor, match, pageSize) })
}
