package stream

import (
	"iter"
	"strings"

	"github.com/marrow/marrow/rax"
)

// Unknown stands for a count of entries that deletions have made impossible to tell, or a time that has not come.
const Unknown = -1

// Group is a consumer group. It must not be used after it has been deleted.
type Group struct {
	stream *Stream
	name   string
	lastID ID
	read   int64 // how many entries had ever been added once lastID was, or Unknown

	consumers rax.Tree[*Consumer]
	pending   pendingList
	queues
}

// Group returns the group with a name, or nil.
func (s *Stream) Group(name string) *Group {
	if s.groups == nil {
		return nil
	}
	g, _ := s.groups.Get(name)
	return g
}

// Groups yields the groups in order of name.
func (s *Stream) Groups() iter.Seq[*Group] {
	return func(yield func(*Group) bool) {
		if s.groups != nil {
			s.groups.Values()(yield)
		}
	}
}

// AddGroup returns the group with a name, and whether it had to make it. A new group starts at the first entry.
func (s *Stream) AddGroup(name string) (g *Group, added bool) {
	if g = s.Group(name); g != nil {
		return g, false
	}
	if s.groups == nil {
		s.groups = rax.New[*Group]()
	}
	g = &Group{stream: s, name: strings.Clone(name), read: Unknown}
	g.init()
	s.groups.Set(name, g)
	s.bytes += sizeOf[Group](name)
	return g, true
}

// DeleteGroup removes a group with its consumers and pending entries, and reports whether it was there.
func (s *Stream) DeleteGroup(name string) bool {
	g := s.Group(name)
	if g == nil {
		return false
	}
	s.bytes -= sizeOf[Group](name) + g.consumers.MemoryUsage() + g.pending.MemoryUsage() + g.pending.Len()*pendingSize
	for c := range g.Consumers() {
		s.bytes -= sizeOf[Consumer](c.name) + c.pending.MemoryUsage()
	}
	return s.groups.Delete(name)
}

// Name returns the group's name.
func (g *Group) Name() string { return g.name }

// LastID returns the ID of the last entry that was delivered. Those above it are new to the group.
func (g *Group) LastID() ID { return g.lastID }

// EntriesRead returns how many entries had ever been added up to [Group.LastID], or [Unknown].
func (g *Group) EntriesRead() int64 { return g.read }

// Stream returns the stream that the group reads.
func (g *Group) Stream() *Stream { return g.stream }

// Seek makes the entries above lastID new to the group. For the sake of [Group.Lag], entriesRead
// is how many entries had ever been added up to that ID, or [Unknown].
func (g *Group) Seek(lastID ID, entriesRead int64) {
	g.lastID, g.read = lastID, max(Unknown, min(entriesRead, g.stream.added))
}

// Lag returns how many entries are new to the group, unless deletions have made that impossible to tell.
func (g *Group) Lag() (lag int64, known bool) {
	s := g.stream
	first, ok := s.edge(forward)
	switch {
	case !ok:
		return 0, true
	case g.lastID.Less(first) && s.maxDeletedID.Less(first):
		return int64(s.length), true
	case g.read != Unknown && !s.hasHoleFrom(g.lastID):
		return s.added - g.read, true
	}
	if read := s.ordinal(g.lastID, first); read != Unknown {
		return s.added - read, true
	}
	return Unknown, false
}

// advance moves the group on to a live entry. First is the ID of the stream's first.
func (g *Group) advance(id, first ID) {
	if g.read != Unknown && !g.lastID.Less(first) && !g.stream.hasHoleFrom(g.lastID) {
		g.read++
	} else {
		g.read = g.stream.ordinal(id, first)
	}
	g.lastID = id
}

// hasHoleFrom reports whether an entry at or above id may have been deleted.
func (s *Stream) hasHoleFrom(id ID) bool { return s.maxDeletedID != ID{} && !s.maxDeletedID.Less(id) }

// ordinal returns how many entries had been added up to an ID. The counters tell that only at the ends of the stream.
func (s *Stream) ordinal(id, first ID) int64 {
	switch gone := s.added - int64(s.length); {
	case id != ID{} && id.Less(s.maxDeletedID):
		return Unknown
	case id == s.lastID:
		return s.added
	case s.hasHoleFrom(first) || first.Less(id):
		return Unknown
	case id == first:
		return gone + 1
	default:
		return gone
	}
}
