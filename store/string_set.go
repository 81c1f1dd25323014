package store

import (
	"time"

	"github.com/marrow/marrow/internal/mem"
	"github.com/marrow/marrow/internal/record"
)

// SetArgs holds the options of SET. With none, it stores the value and clears any TTL.
type SetArgs struct {
	NX bool      // only if the key is missing
	XX bool      // only if it exists; excludes NX
	If Condition // only if its string passes a test

	// At most one of these three.
	TTL      time.Duration
	ExpireAt time.Time // a time in the past leaves no key
	KeepTTL  bool

	Get bool // return the old string; fail if the key holds another type
}

// SetResult is what [DB.SetArgs] did.
type SetResult struct {
	Stored bool
	Old    Maybe[string] // with SetArgs.Get
}

// putString stores a string, in the old one's memory if nobody else can see that.
func (k *cursor) putString(kind record.Kind, key, value string, deadline int64, why Reason) error {
	if len(value) > record.MaxBytes {
		return ErrTooLong
	}
	e := k.c.engine
	reported := why != unreported && (e.opts.OnRemove != nil || e.wants(OverwrittenEvents|TypeChangedEvents))
	logged := k.sh.unit != nil && kind != record.Raw // which is the result of an edit, and that logs itself
	if k.entry != nil && !reported && k.entry.Overwrite(&k.sh.stock, kind, value, deadline) {
		k.modified()
		if logged {
			k.logString(key, value, deadline)
		}
		return nil
	}
	err := k.admit(key, record.Size(kind, len(key), len(value), deadline))
	if err == nil {
		if logged {
			k.logString(key, value, deadline)
		}
		spare := k.sh.spare
		k.sh.spare = record.Spare{}
		k.put(spare.New(&k.sh.stock, kind, key, value, deadline), why)
	}
	return err
}

// putStringUntil is putString for a deadline that may have passed. It also sends the command's event.
func (k *cursor) putStringUntil(kind record.Kind, key, value string, life lifetime, why Reason, event string) error {
	if life.over(k.c) {
		k.remove(Expired)
		return nil
	}
	err := k.putString(kind, key, value, life.of(k), why)
	if err == nil {
		k.notifyString(key, event, life.deadline)
	}
	return err
}

func (k *cursor) notifyString(key, event string, newDeadline int64) {
	if k.notify(key, StringEvents, event); newDeadline != 0 {
		k.notify(key, GenericEvents, "expire")
	}
}

// Set stores a string in place of any value. A TTL of 0 means none, and one under a millisecond counts as one.
func (c *commands) Set(key, value string, ttl time.Duration) error {
	deadline, err := c.deadlineAfter(ttl)
	if err != nil {
		return err
	}
	// This is write, without the cost of its function value. Nothing here panics.
	for k, g := (&cursor{c: c, whole: true}), new(grant); ; {
		if err := k.lock(key, g); err != nil {
			return err
		}
		err := k.putString(record.String, key, value, deadline, Replaced)
		if c.engine.wants(StringEvents|GenericEvents) && err == nil {
			k.notifyString(key, "set", deadline)
		}
		if again, err := k.unlock(err, g); !again {
			return err
		}
	}
}

// SetBytes is [DB.Set] for a value held as bytes, which it copies once.
func (c *commands) SetBytes(key string, value []byte, ttl time.Duration) error {
	return c.Set(key, mem.String(value), ttl)
}

// SetEx is [DB.Set] with a TTL that must be positive.
func (c *commands) SetEx(key, value string, ttl time.Duration) error {
	if ttl == 0 {
		return invalid("SetEx needs a TTL")
	}
	return c.Set(key, value, ttl)
}

// SetNX is [DB.Set] for a key that is missing. It reports whether it stored the value.
func (c *commands) SetNX(key, value string, ttl time.Duration) (bool, error) {
	return c.setIf(false, key, value, ttl)
}

// SetXX is [DB.Set] for a key that exists. It reports whether it stored the value.
func (c *commands) SetXX(key, value string, ttl time.Duration) (bool, error) {
	return c.setIf(true, key, value, ttl)
}

func (c *commands) setIf(exists bool, key, value string, ttl time.Duration) (bool, error) {
	stored, _, err := c.set(key, value, &SetArgs{NX: !exists, XX: exists, TTL: ttl})
	return stored, err
}

// GetSet stores a string and returns the one before it. If there was
// none it returns [ErrNotFound], and has stored the new one all the same.
func (c *commands) GetSet(key, value string) (string, error) {
	_, old, err := c.set(key, value, &SetArgs{Get: true})
	if err == nil && !old.OK {
		err = ErrNotFound
	}
	return old.Value, err
}

// SetArgs is SET with all its options.
func (c *commands) SetArgs(key, value string, args SetArgs) (SetResult, error) {
	stored, old, err := c.set(key, value, &args)
	return SetResult{stored, old}, err
}

func (c *commands) set(key, value string, args *SetArgs) (stored bool, old Maybe[string], err error) {
	if args.NX && args.XX {
		return false, old, invalid("NX and XX exclude each other")
	}
	life, err := c.lifetime(args.TTL, args.ExpireAt, args.KeepTTL)
	if err != nil {
		return false, old, err
	}
	k := c.cursor()
	err = k.writeWhole(key, func() (err error) {
		exists := k.entry != nil
		if stored, old = false, (Maybe[string]{OK: args.Get && exists}); old.OK {
			if old.Value, err = k.lend(); err != nil {
				return err
			}
		}
		if args.NX && exists || args.XX && !exists {
			k.touch()
			return nil
		}
		if stored, err = args.If.passes(k.entry); !stored {
			return err
		}
		return k.putStringUntil(record.String, key, value, life, Replaced, "set")
	})
	if err != nil {
		return false, Maybe[string]{}, err
	}
	return stored, old, nil
}
