package command

import (
	"errors"

	"github.com/marrow/marrow/object"
	"github.com/marrow/marrow/store"
	"github.com/marrow/marrow/stream"
)

var streamErrorTexts = map[error]string{
	stream.ErrZeroID:       "ERR The ID specified in XADD must be greater than 0-0",
	stream.ErrIDTooSmall:   "ERR The ID specified in XADD is equal or smaller than the target stream top item",
	stream.ErrExhausted:    "ERR The stream has exhausted the last possible ID, unable to add more items",
	stream.ErrTooLarge:     "ERR Elements are too large to be stored",
	stream.ErrBelowEntry:   "ERR The ID specified in XSETID is smaller than the target stream top item",
	stream.ErrBelowDeleted: "ERR The ID specified in XSETID is smaller than current max_deleted_entry_id",
	stream.ErrAddedTooFew:  "ERR The entries_added specified in XSETID is smaller than the target stream length",
	stream.ErrNoEntry:      "ERR No such message in stream",
	stream.ErrOtherReceipt: "ERR IID already exists for this producer with a different stream ID",
	store.ErrGroupExists:   "BUSYGROUP Consumer Group name already exists",
}

// failStream is [Fail] with the texts of the stream commands.
func failStream(err error) Reply {
	if text, ok := streamErrorTexts[err]; ok {
		return Errorf("%s", text)
	}
	if e, ok := errors.AsType[store.NoGroupError](err); ok {
		return Errorf("NOGROUP No such key '%s' or consumer group '%s'", cText(e.Stream), cText(e.Group))
	}
	return Fail(err)
}

// failNeeding is failStream for the commands that tell a missing stream from a missing group.
func failNeeding(err error, missing Reply) Reply {
	if errors.Is(err, store.ErrNotFound) {
		return missing
	}
	if e, ok := errors.AsType[store.NoGroupError](err); ok {
		return Errorf("NOGROUP No such consumer group '%s' for key name '%s'", cText(e.Group), cText(e.Stream))
	}
	return failStream(err)
}

func unlessGroup(err error, r Reply) Reply {
	if err != nil {
		return failStream(err)
	}
	return r
}

func doneOnStream(err error) Reply {
	if err != nil {
		return failNeeding(err, errKeyMissing)
	}
	return OK()
}

// Redis looks a stream or a group up before it reads some arguments, and that decides which error a bad call gets.

// ifStream chooses a reply by whether the first argument is a stream.
func (c *Call) ifStream(missing, found Reply) Reply {
	return onceFound(c.DB, c.Args[1], object.TypeStream, missing, found)
}

// findGroup returns nil, or why a command could not use a group.
func (c *Call) findGroup(key, group string) error {
	_, err := c.DB.XPendingExt(store.XPendingExtArgs{Stream: key, Group: group, Count: store.Some(int64(0))})
	return err
}

// ifGroup gives a reply if the first two arguments are a stream and its group, and otherwise an error.
func (c *Call) ifGroup(found Reply) Reply {
	return unlessGroup(c.findGroup(c.Args[1], c.Args[2]), found)
}

// ifGroupElse is ifGroup with a reply for a missing stream or group.
func (c *Call) ifGroupElse(missing, found Reply) Reply {
	err := c.findGroup(c.Args[1], c.Args[2])
	if errors.Is(err, store.ErrNoGroup) {
		return missing
	}
	return unless(err, found)
}
