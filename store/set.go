package store

import (
	"github.com/marrow/marrow/internal/record"
	"github.com/marrow/marrow/object"
)

// SAdd adds members to a set, and returns how many are new.
func (c *commands) SAdd(key string, members ...string) (added int64, err error) {
	if len(members) == 0 {
		return 0, errNoMembers
	}
	grow, err := growth(members...)
	if err != nil {
		return 0, err
	}
	exact := func(s object.Set) (grow int) {
		d := newDistinct(len(members))
		for _, member := range members {
			grow += growthIf(!s.Contains(member) && d.first(member), len(member)+itemOverhead)
		}
		return grow
	}
	err = sets.write(c.cursor(), &edit{key: key, event: "sadd", create: true, items: len(members), grow: grow}, exact, func(s *object.Set) (bool, error) {
		if added = int64(s.AddAll(members...)); added > 0 {
			c.log("SADD", key).text(members...)
		}
		return added > 0, nil
	})
	return added, err
}

// SRem removes members and returns how many there were. The key goes with its last member.
func (c *commands) SRem(key string, members ...string) (removed int64, err error) {
	if len(members) == 0 {
		return 0, errNoMembers
	}
	err = sets.update(c, key, "srem", func(s *object.Set) (bool, error) {
		if removed = removeEach(members, s.Remove); removed > 0 {
			c.log("SREM", key).text(members...)
		}
		return removed > 0, nil
	})
	return removed, err
}

// SPop removes and returns a random member, or returns [ErrNotFound] if the key is missing.
func (c *commands) SPop(key string) (member string, err error) {
	var ok bool
	err = sets.update(c, key, "spop", func(s *object.Set) (bool, error) {
		member, ok = s.Pop(nil)
		c.log("SREM", key).text(member)
		return ok, nil
	})
	return member, orNotFound(ok, err)
}

// SPopN removes and returns count random members, or all if there are fewer.
func (c *commands) SPopN(key string, count int64) (members []string, err error) {
	if count < 0 {
		return nil, errNegativeCount
	}
	err = sets.update(c, key, "spop", func(s *object.Set) (bool, error) {
		if members = s.PopN(sampleSize(count, s.Len()), nil); s.Len() == 0 {
			c.log("DEL", key)
		} else if count > 0 {
			c.log("SREM", key).text(members...)
		}
		return len(members) > 0, nil
	})
	return orEmpty(members, err)
}

// SMove moves a member from one set to another as one step, and reports whether the source had it.
func (c *commands) SMove(source, destination, member string) (moved bool, err error) {
	err = c.writing([]string{source, destination}, func(c *commands) (err error) {
		// Redis's events have the removal first, so make sure now that nothing can refuse the addition.
		if source == destination || !c.takesAnyMember(destination) {
			if moved, err = c.admitMember(source, destination, member); err != nil || !moved || source == destination {
				return err
			}
		}
		n, err := c.SRem(source, member)
		if moved = n > 0; moved {
			_, err = c.SAdd(destination, member)
		}
		return err
	})
	return moved && err == nil, err
}

// takesAnyMember reports whether adding to a key is sure to succeed.
func (c *commands) takesAnyMember(key string) bool {
	return !c.engine.budget.bounded && len(key) <= record.MaxBytes && sets.view(c, key, func(object.Set) {}) == nil
}

// admitMember reports whether the source has a member, and if so, makes room for it in the destination.
func (c *commands) admitMember(source, destination, member string) (bool, error) {
	from, err := sets.get(c, source)
	if err != nil || from.Len() == 0 {
		return false, err
	}
	if _, err := sets.get(c, destination); err != nil {
		return false, err
	}
	if has := from.Contains(member); !has || source == destination {
		return has, nil
	}
	if len(destination) > record.MaxBytes {
		return false, ErrTooLong
	}
	if err := sets.expectMove(c, destination, from.Len() == 1); err != nil {
		return false, err
	}
	size := record.Size(record.Set, len(destination), len(member)+itemOverhead, 0)
	return true, c.admitTx(tally{}, size+int(c.measure([]string{destination}).bytes))
}
