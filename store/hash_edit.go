package store

import (
	"strconv"
	"strings"

	"github.com/marrow/marrow/object"
)

// A write to a hash differs from one to the other collections in two ways. It first
// removes those of its fields that have expired, and its event names the fields that it changed.

// writeHash is [cursor.write] for a command that names some fields.
func (k *cursor) writeHash(key string, fields []string, fn func() error) error {
	return k.write(key, func() error {
		k.expireNamed(key, fields, 1)
		return fn()
	})
}

// updateFields lets fn change some fields of a hash, and otherwise does not call it. It is never refused for room.
func (k *cursor) updateFields(key string, fields []string, event string, fn func(*object.Hash) (changed bool)) error {
	if len(fields) == 0 {
		return errNoFields
	}
	return k.writeHash(key, fields, func() error {
		if k.entry == nil {
			return nil
		}
		return k.editHash(key, event, 0, func(h *object.Hash) (bool, error) { return fn(h), nil })
	})
}

// editHash is [family.edit], in which fn names its fields with [cursor.noteField].
func (k *cursor) editHash(key, event string, grow int, fn change[object.Hash]) error {
	err := hashes.edit(k, key, event, grow, fn)
	if s := k.sh.scratch; s != nil && s.fields != nil {
		s.fields = nil
	}
	return err
}

// again readies the cursor for another edit of its key, which may have come or gone.
func (k *cursor) again(key string) {
	k.entry, k.slot = k.sp.locate(k.hash, key)
	k.silent, k.untimed = false, false
}

const subkeyChannels = SubkeyspaceChannel | SubkeyeventChannel | SubkeyspaceItemChannel | SubkeyspaceEventChannel

// noteField adds a field to the event of the edit under way. It returns true, so that it can end a condition.
func (k *cursor) noteField(field string) bool {
	if k.c.engine.wants(subkeyChannels) {
		s := k.sh.workspace()
		s.fields = append(s.fields, strings.Clone(field))
	}
	return true
}

// noteFields notes every stride-th of args.
func (k *cursor) noteFields(args []string, stride int) {
	for i := 0; i < len(args) && k.c.engine.wants(subkeyChannels); i += stride {
		k.noteField(args[i])
	}
}

// notifyFields publishes an event with the fields that were noted. A name that shares a payload has its length in front.
func (k *cursor) notifyFields(key, event string) {
	e, db, fields := k.c.engine, k.sp.db, k.sh.workspace().fields
	if fields == nil || e.feed.hub.Idle() {
		return
	}
	counted := make([]string, len(fields))
	for i, field := range fields {
		counted[i] = withLength(field)
	}
	list := strings.Join(counted, ",")
	if e.wants(SubkeyspaceChannel) {
		e.publish("subkeyspace", db, key, event+"|"+list)
	}
	if e.wants(SubkeyeventChannel) {
		e.publish("subkeyevent", db, event, withLength(key)+"|"+list)
	}
	if e.wants(SubkeyspaceItemChannel) && !strings.Contains(key, "\n") { // which would make the channel's name ambiguous
		for _, field := range fields {
			e.publish("subkeyspaceitem", db, key+"\n"+field, event)
		}
	}
	if e.wants(SubkeyspaceEventChannel) {
		e.publish("subkeyspaceevent", db, event+"|"+key, list)
	}
}

func withLength(name string) string { return strconv.Itoa(len(name)) + ":" + name }
