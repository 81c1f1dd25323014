package store

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/marrow/marrow/object"
	"github.com/marrow/marrow/stream"
)

// As in Redis, a change to a stream's groups does not disturb a [Watch] or a client's cache.

var (
	// ErrNoGroup matches every [NoGroupError].
	ErrNoGroup = errors.New("store: no such consumer group")
	// ErrGroupExists means that the stream already has a group of that name.
	ErrGroupExists = errors.New("store: consumer group already exists")
)

// NoGroupError says which stream lacks a consumer group.
type NoGroupError struct{ Stream, Group string }

func (e NoGroupError) Error() string {
	return fmt.Sprintf("store: stream %q has no consumer group %q", e.Stream, e.Group)
}

// Unwrap returns [ErrNoGroup].
func (NoGroupError) Unwrap() error { return ErrNoGroup }

// orNoGroup is for the commands to which a missing stream is a missing group.
func orNoGroup(key, group string, err error) error {
	if isMissing(err) {
		return NoGroupError{key, group}
	}
	return err
}

func groupOf(s *object.Stream, key, group string) (*stream.Group, error) {
	if g := s.Group(group); g != nil {
		return g, nil
	}
	return nil, NoGroupError{key, group}
}

func (c *commands) viewGroup(key, group string, fn func(*stream.Group)) error {
	return streams.view(c, key, func(s *object.Stream) error {
		g, err := groupOf(s, key, group)
		if err == nil {
			fn(g)
		}
		return err
	})
}

// openGroup is [cursor.openStream] for a change to one group.
func (k *cursor) openGroup(key, group string, fn func(*stream.Group) (changed bool)) error {
	return k.openStream(key, func(s *object.Stream) (bool, error) {
		g, err := groupOf(s, key, group)
		return err == nil && fn(g), err
	})
}

// member is a consumer, for the length of one command.
type member struct {
	*stream.Consumer
	group *stream.Group
	key   string
	now   int64
}

// asConsumer is openGroup for the commands that create their consumer if need be. With force, fn may make entries pending.
func (k *cursor) asConsumer(key, group, name string, force bool, fn func(member) (changed bool)) error {
	var refusal error
	err := k.openGroup(key, group, func(g *stream.Group) bool {
		if force && !k.mayOverdraw(0) || !k.mayJoin(g, name) {
			refusal = ErrOOM
			return false
		}
		now := k.c.now()
		consumer, added := k.addConsumer(key, g, name, now)
		return fn(member{consumer, g, key, now}) || added
	})
	return cmp.Or(orNoGroup(key, group, err), refusal)
}

func (k *cursor) addConsumer(key string, g *stream.Group, name string, now int64) (*stream.Consumer, bool) {
	consumer, added := g.AddConsumer(name, now)
	if added {
		k.logGroup("CREATECONSUMER", key, g.Name()).text(name)
		k.notify(key, StreamEvents, "xgroup-createconsumer")
	}
	return consumer, added
}

// memberSize is about the most that a new group or consumer takes.
func memberSize(name string) int { return 512 + 2*len(name) }

// XGroupArgs says where a consumer group stands.
type XGroupArgs struct {
	Stream, Group string
	Start         XStart
	// EntriesRead is how many entries had ever been added up to there, from which the group's lag is told.
	EntriesRead Maybe[int64]
	// MkStream lets [DB.XGroupCreateArgs] create an empty stream.
	MkStream bool
}

func (a *XGroupArgs) place(s *object.Stream, g *stream.Group) {
	g.Seek(a.Start.in(s), a.EntriesRead.Or(stream.Unknown))
}

// XGroupCreate adds a consumer group to a stream. It may fail with [ErrNotFound] or [ErrGroupExists].
func (c *commands) XGroupCreate(key, group string, start XStart) error {
	return c.XGroupCreateArgs(XGroupArgs{Stream: key, Group: group, Start: start})
}

// XGroupCreateMkStream is [DB.XGroupCreate] that creates a missing stream.
func (c *commands) XGroupCreateMkStream(key, group string, start XStart) error {
	return c.XGroupCreateArgs(XGroupArgs{Stream: key, Group: group, Start: start, MkStream: true})
}

// XGroupCreateArgs is [DB.XGroupCreate] with all its options.
func (c *commands) XGroupCreateArgs(a XGroupArgs) error {
	create := c.newStream
	if !a.MkStream {
		create = nil
	}
	k := c.cursor()
	return k.write(a.Stream, func() error {
		grow := emptyStreamSize + memberSize(a.Group)
		if s, err := streams.open(k.entry); err == nil {
			if s.Group(a.Group) != nil {
				return ErrGroupExists
			}
			k.silent, grow = true, memberSize(a.Group)
		}
		err := streams.edit(k, a.Stream, grow, create, func(s *object.Stream) (bool, error) {
			g, _ := s.AddGroup(a.Group)
			a.place(s, g)
			k.logPlace("CREATE", a.Stream, g).text("MKSTREAM")
			k.logNewStream(a.Stream, s)
			return true, nil
		})
		if err == nil {
			k.notify(a.Stream, StreamEvents, "xgroup-create")
		}
		return err
	})
}

// XGroupSetID moves a group, so that it next delivers the entries from start on. It may fail with [ErrNotFound] or [ErrNoGroup].
func (c *commands) XGroupSetID(key, group string, start XStart) error {
	return c.XGroupSetIDArgs(XGroupArgs{Stream: key, Group: group, Start: start})
}

// XGroupSetIDArgs is [DB.XGroupSetID] with all its options.
func (c *commands) XGroupSetIDArgs(a XGroupArgs) error {
	k := c.cursor()
	return k.openStream(a.Stream, func(s *object.Stream) (bool, error) {
		g, err := groupOf(s, a.Stream, a.Group)
		if err == nil {
			a.place(s, g)
			k.logPlace("SETID", a.Stream, g)
			k.notify(a.Stream, StreamEvents, "xgroup-setid")
		}
		return err == nil, err
	})
}

// XGroupDestroy deletes a group, and reports whether there was one. Those who
// wait on it get [ErrNoGroup]. It may fail with [ErrNotFound].
func (c *commands) XGroupDestroy(key, group string) (deleted bool, err error) {
	k := c.cursor()
	err = k.openStream(key, func(s *object.Stream) (bool, error) {
		if deleted = s.DeleteGroup(group); deleted {
			k.logGroup("DESTROY", key, group)
			k.notify(key, StreamEvents, "xgroup-destroy")
			k.wake(key)
		}
		return deleted, nil
	})
	return deleted, err
}

// XGroupCreateConsumer adds a consumer to a group, and reports whether it is new. It may fail with [ErrNotFound] or [ErrNoGroup].
func (c *commands) XGroupCreateConsumer(key, group, consumer string) (added bool, err error) {
	k := c.cursor()
	err = k.write(key, func() error {
		s, err := streams.open(k.entry)
		if err != nil {
			return err
		}
		g, err := groupOf(s, key, group)
		if err != nil || c.engine.budget.bounded && g.Consumer(consumer) != nil { // which needs no room
			return err
		}
		k.silent = true
		return streams.edit(k, key, memberSize(consumer), nil, func(*object.Stream) (bool, error) {
			_, added = k.addConsumer(key, g, consumer, c.now())
			return added, nil
		})
	})
	return added, err
}

// XGroupDelConsumer deletes a consumer, and returns how many entries thereby stop
// being pending. It may fail with [ErrNotFound] or [ErrNoGroup].
func (c *commands) XGroupDelConsumer(key, group, consumer string) (pending int64, err error) {
	k := c.cursor()
	err = k.openGroup(key, group, func(g *stream.Group) bool {
		n, deleted := g.DeleteConsumer(consumer)
		if pending = int64(n); deleted {
			k.logGroup("DELCONSUMER", key, group).text(consumer)
			k.notify(key, StreamEvents, "xgroup-delconsumer")
		}
		return deleted
	})
	return pending, err
}
