package store

import (
	"errors"
	"fmt"
	"time"

	"github.com/marrow/marrow/internal/mem"
	"github.com/marrow/marrow/internal/record"
	"github.com/marrow/marrow/object"
	"github.com/marrow/marrow/rdb"
)

// ErrBusyKey means that the key to restore exists.
var ErrBusyKey = errors.New("store: key already exists")

// Dump returns a key's value, without its TTL, as a payload for [DB.Restore] or for RESTORE in Redis 8.8.
// Only marrow restores a filter. For an older server, give what [DB.Export] returns to [rdb.Dump].
func (c *commands) Dump(key string) (string, error) {
	l, err := c.read(key)
	if err != nil {
		return "", err
	}
	defer l.done()
	const framing, mostGuessed = 32, 16 << 20
	payload := mem.Dirty(min(l.entry.Size()+framing, mostGuessed))[:0]
	if t, err := textOf(l.entry); err == nil {
		return mem.String(rdb.AppendDumpString(payload, t.borrow())), nil
	}
	payload, err = rdb.AppendDump(payload, c.engine.objectOf(l.entry), rdb.Latest)
	return mem.String(payload), err
}

// Restore makes a key from a payload of [DB.Dump], or of DUMP in any version of Redis or Valkey. A ttl of 0 means none.
// It fails with [ErrBusyKey], or for a bad payload with [ErrInvalidArgument] and an [*rdb.Error].
func (c *commands) Restore(key string, ttl time.Duration, payload string) error {
	return c.RestoreArgs(key, payload, RestoreArgs{TTL: ttl})
}

// RestoreReplace is [DB.Restore] in place of whatever the key holds.
func (c *commands) RestoreReplace(key string, ttl time.Duration, payload string) error {
	return c.RestoreArgs(key, payload, RestoreArgs{TTL: ttl, Replace: true})
}

// RestoreArgs are the options of RESTORE.
type RestoreArgs struct {
	TTL      time.Duration
	ExpireAt time.Time // ABSTTL; a time that has passed leaves no key
	Replace  bool
	IdleTime time.Duration // since the key was last used; the LFU policies ignore it
	Freq     Maybe[uint8]  // its access counter; all other policies ignore it
}

// RestoreArgs is [DB.Restore] with all its options.
func (c *commands) RestoreArgs(key, payload string, args RestoreArgs) error {
	life, err := c.lifetime(args.TTL, args.ExpireAt, false)
	if err != nil {
		return err
	}
	if args.IdleTime < 0 {
		return invalid("IdleTime is negative")
	}
	if len(key) > record.MaxBytes {
		return ErrTooLong
	}
	entry, unreadable := c.engine.decode(key, payload, life.deadline) // that needs no lock, but its error comes second
	k := c.cursor()
	return k.writeWhole(key, func() error {
		switch {
		case k.entry != nil && !args.Replace:
			k.touch()
			return ErrBusyKey
		case unreadable != nil:
			return fmt.Errorf("%w: payload: %w", ErrInvalidArgument, unreadable)
		case life.over(k.c):
			k.remove(Expired)
			return nil
		}
		return k.restore(key, entry, args)
	})
}

func (e *engine) decode(key, payload string, deadline int64) (entry record.Entry, err error) {
	err = rdb.Decode(mem.Bytes(payload), &e.current().Encodings, func(text string, value object.Value) {
		if value == nil {
			entry = record.New(nil, record.String, key, text, deadline)
		} else {
			entry = entryOf(nil, key, e.takeIn(value), deadline)
		}
	})
	return entry, err
}

// restore stores an entry as a new key, as Redis's events and counters have it.
func (k *cursor) restore(key string, entry record.Entry, args RestoreArgs) error {
	if err := k.admit(key, entry.Size()); err != nil {
		return err
	}
	var old object.Type
	if k.entry != nil {
		old = k.vacate()
	}
	k.logEntry(&entry)
	if k.put(entry, Replaced); args.IdleTime != 0 || args.Freq.OK {
		stored := k.stored(key)
		stored.SetUsage(k.c.engine.tracker.Backdate(stored.Usage(), args.IdleTime, args.Freq.Value, args.Freq.OK))
	}
	if k.notify(key, GenericEvents, "restore"); old != "" {
		k.notifyReplaced(key, old, typeOf(&entry))
	}
	return nil
}
