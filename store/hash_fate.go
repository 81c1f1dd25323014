package store

import (
	"cmp"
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

// log logs this fate for some fields: those that it befell, or with nil statuses, all.
func (f fate) log(k *cursor, key string, fields []string, statuses []FieldStatus) {
	if k.sh.unit == nil {
		return
	}
	befell := func(i int) bool { return statuses == nil || statuses[i] >= FieldUpdated }
	n := int64(0)
	for i := range fields {
		if befell(i) {
			n++
		}
	}
	name := func(effect *unit) {
		for i, field := range fields {
			if befell(i) {
				effect.text(field)
			}
		}
	}
	if f.past {
		name(k.log("HDEL", key))
		return
	}
	// Even in a replay, Redis's HPERSIST passes over a field whose time has come. So that is put off first.
	name(k.log("HPEXPIREAT", key).integer(cmp.Or(f.deadline, MaxFieldDeadline)).text("FIELDS").integer(n))
	if f.deadline == 0 {
		name(k.log("HPERSIST", key).text("FIELDS").integer(n))
	}
}

// prepare comes before a fate befalls any field. Deadlines take room, which is repaid and never refused.
func (k *cursor) prepare(h *object.Hash) {
	h.AllowDeadlines()
	k.sh.grown = true
}

// befall gives a field its fate, and says what that did.
func (k *cursor) befall(h *object.Hash, field string, f fate, when HExpireArgs) FieldStatus {
	if f.deadline == 0 {
		return k.persistField(h, field)
	}
	if when != (HExpireArgs{}) {
		switch old, ok := h.Deadline(field); {
		case !ok:
			return FieldMissing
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
		k.timed = true
		k.noteField(field)
		return FieldUpdated
	}
	return FieldMissing
}

func (k *cursor) persistField(h *object.Hash, field string) FieldStatus {
	switch old, ok := h.Persist(field); {
	case !ok:
		return FieldMissing
	case old == 0:
		return FieldHadNoTTL
	}
	k.noteField(field)
	return FieldUpdated
}

func (c *commands) setFates(key string, fields []string, f fate, when HExpireArgs) ([]FieldStatus, error) {
	if when.NX && when.XX || !atMostOne(when.NX || when.XX, when.GT, when.LT) {
		return nil, invalid("NX, XX, GT and LT exclude each other")
	}
	statuses := make([]FieldStatus, len(fields))
	for i := range statuses {
		statuses[i] = FieldMissing
	}
	k := c.cursor()
	err := k.updateFields(key, fields, f.event(), func(h *object.Hash) (changed bool, _ error) {
		if f.deadline != 0 {
			k.prepare(h)
		}
		for i, field := range fields {
			statuses[i] = k.befall(h, field, f, when)
			changed = changed || statuses[i] >= FieldUpdated
		}
		if changed {
			f.log(k, key, fields, statuses)
		}
		return changed, nil
	})
	if err != nil {
		return nil, err
	}
	return statuses, nil
}
