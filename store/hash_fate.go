package store

import (
	"cmp"
	"slices"
	"time"

	"github.com/marrow/marrow/object"
)

// fate is what a command does to the TTLs of its fields.
type fate struct {
	deadline int64 // 0 takes them away
	past     bool  // the fields are deleted
}

var errFieldDeadline = invalid("a field must expire by MaxFieldDeadline")

// fateIn is for a TTL in which 0 means at once.
func (c *commands) fateIn(ttl time.Duration) (fate, error) {
	if ttl == 0 {
		return fate{cmp.Or(c.now(), -1), true}, nil
	}
	deadline, err := c.deadlineIn(ttl)
	return fate{deadline: deadline}, err
}

func (c *commands) fateAt(at time.Time) (fate, error) {
	deadline, err := deadlineAt(at)
	if err != nil || deadline > MaxFieldDeadline {
		return fate{}, errFieldDeadline
	}
	return fate{deadline, deadline < 0 || c.isPast(deadline)}, nil
}

func (f fate) event() string {
	switch {
	case f.past:
		return "hdel"
	case f.deadline == 0:
		return "hpersist"
	}
	return "hexpire"
}

// log starts the effect of this fate on so many fields, whose names must follow.
func (f fate) log(k *cursor, key string, fields int) *unit {
	switch {
	case f.past:
		return k.log("HDEL", key)
	case f.deadline == 0:
		return k.log("HPERSIST", key).text("FIELDS").integer(int64(fields))
	}
	return k.log("HPEXPIREAT", key).integer(f.deadline).text("FIELDS").integer(int64(fields))
}

// logWhere logs this fate for the n fields that it befell.
func (f fate) logWhere(k *cursor, key string, fields []string, statuses []FieldStatus, n int) {
	effect := f.log(k, key, n)
	for i := 0; effect != nil && i < len(fields); i++ {
		if statuses[i] >= FieldUpdated {
			effect.text(fields[i])
		}
	}
}

// prepare comes before a fate befalls any field. Deadlines take room, which is repaid and never refused.
func (k *cursor) prepare(h *object.Hash) {
	h.AllowDeadlines()
	k.sh.grown = true
}

// befall gives a field its fate, and says what that did.
func (k *cursor) befall(h *object.Hash, field string, f fate, when HExpireArgs) FieldStatus {
	if f.deadline == 0 || when != (HExpireArgs{}) {
		switch old, ok := h.Deadline(field); {
		case !ok:
			return FieldMissing
		case old == 0 && f.deadline == 0:
			return FieldHadNoTTL
		case !when.allows(old, f.deadline):
			return FieldUnchanged
		}
	}
	switch {
	case f.past && h.Delete(field):
		k.sh.expiredFields++
		k.noteField(field)
		return FieldDeleted
	case !f.past && h.SetDeadline(field, f.deadline):
		k.noteField(field)
		return FieldUpdated
	}
	return FieldMissing
}

func (c *commands) setFates(key string, fields []string, f fate, when HExpireArgs) ([]FieldStatus, error) {
	if when.NX && when.XX || !atMostOne(when.NX || when.XX, when.GT, when.LT) {
		return nil, invalid("NX, XX, GT and LT exclude each other")
	}
	statuses := slices.Repeat([]FieldStatus{FieldMissing}, len(fields))
	err := c.updateFields(key, fields, f.event(), func(k cursor, h *object.Hash) bool {
		if f.deadline != 0 {
			k.prepare(h)
		}
		changed := 0
		for i, field := range fields {
			if statuses[i] = k.befall(h, field, f, when); statuses[i] >= FieldUpdated {
				changed++
			}
		}
		if changed > 0 {
			f.logWhere(&k, key, fields, statuses, changed)
		}
		return changed > 0
	})
	if err != nil {
		return nil, err
	}
	return statuses, nil
}
