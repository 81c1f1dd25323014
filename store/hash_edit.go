package store

import (
	"strconv"
	"strings"

	"github.com/marrow/marrow/object"
)

// A write to a hash differs from one to the other collections in two ways. It first
// removes those of its fields that have expired, and its event names the fields that it changed, which it gives to [cursor.noteField].

// updateFields lets fn change some fields of a hash, and otherwise does not call it. It is never refused for room.
func (k *cursor) updateFields(key string, fields []string, event string, fn change[object.Hash]) error {
	if len(fields) == 0 {
		return errNoFields
	}
	return hashes.write(k, &edit{key: key, event: event, fields: fields}, nil, fn)
}

// again readies the cursor for another edit of its key, which may have come or gone.
func (k *cursor) again(key string) {
	k.entry, k.slot = k.sp.locate(k.hash, key)
	k.silent, k.timed = false, false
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
