package store

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/marrow/marrow/internal/pubsub"
)

// Events chooses the keyspace events that a store publishes, as Redis's notify-keyspace-events
// does. Nothing is sent without at least one kind of channel and one class of event.
type Events uint32

// The classes of event, then the kinds of channel, each with its letter for [ParseEvents].
const (
	GenericEvents     Events = 1 << iota // g: del, expire, rename_from and the like
	StringEvents                         // $
	ListEvents                           // l
	SetEvents                            // s
	HashEvents                           // h
	ZSetEvents                           // z
	ExpiredEvents                        // x
	EvictedEvents                        // e
	StreamEvents                         // t
	FilterEvents                         // d, Redis's class for module types
	arrayEvents                          // a, accepted though there are no arrays
	NewKeyEvents                         // n
	OverwrittenEvents                    // o
	TypeChangedEvents                    // c

	KeyspaceChannel // K: __keyspace@DB__:KEY carries the event's name
	KeyeventChannel // E: __keyevent@DB__:EVENT carries the key

	KeyMissEvents // m

	SubkeyspaceChannel      // S: these four also name the fields of a hash that changed
	SubkeyeventChannel      // T
	SubkeyspaceItemChannel  // I
	SubkeyspaceEventChannel // V

	// CommonEvents is A: every class up to FilterEvents.
	CommonEvents = NewKeyEvents - 1
)

// eventLetters has a letter for each bit.
const eventLetters = "g$lshzxetdanocKEmSTIV"

// ParseEvents reads Redis's letters, such as "KEA" or "Ex".
func ParseEvents(letters string) (events Events, err error) {
	for _, letter := range letters {
		switch bit := strings.IndexRune(eventLetters, letter); {
		case letter == 'A':
			events |= CommonEvents
		case bit < 0:
			return 0, invalid(fmt.Sprintf("event class %q is not one of A%s", letter, eventLetters))
		default:
			events |= 1 << bit
		}
	}
	return events, nil
}

// String is the inverse of [ParseEvents].
func (e Events) String() string {
	var letters []byte
	if e&CommonEvents == CommonEvents {
		letters, e = append(letters, 'A'), e&^CommonEvents
	}
	for bit := range len(eventLetters) {
		if e&(1<<bit) != 0 {
			letters = append(letters, eventLetters[bit])
		}
	}
	return string(letters)
}

// wants reports whether events of a class are on.
func (e *engine) wants(class Events) bool { return Events(e.feed.events.Load())&class != 0 }

// notify publishes a keyspace event. Under the key's lock, it keeps that key's events in order.
func (e *engine) notify(db int, key string, class Events, event string) {
	if e.wants(class) {
		e.publishEvent(db, key, event)
	}
}

func (k *cursor) notify(key string, class Events, event string) {
	if e := k.c.engine; e.wants(class) {
		e.publishEvent(k.sp.db, key, event)
	}
}

func (e *engine) publishEvent(db int, key, event string) {
	if e.wants(KeyspaceChannel) {
		e.publish("keyspace", db, key, event)
	}
	if e.wants(KeyeventChannel) {
		e.publish("keyevent", db, event, key)
	}
}

// publish sends a payload on the channel __KIND@DB__:SUBJECT.
func (e *engine) publish(kind string, db int, subject, payload string) {
	if hub := &e.feed.hub; !hub.Idle() {
		hub.Publish(pubsub.Channel, "__"+kind+"@"+strconv.Itoa(db)+"__:"+subject, payload)
	}
}
