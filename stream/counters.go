package stream

import "math"

// SetCounters overrides the last ID, the count of entries ever added unless that is negative,
// and the highest deleted ID unless that is zero. It is XSETID.
func (s *Stream) SetCounters(lastID ID, added int64, maxDeletedID ID) error {
	var top ID
	if s.tail != nil && lastID.Less(s.tail.last) {
		top, _ = s.edge(backward)
	}
	switch {
	case lastID.Less(maxDeletedID) || lastID.Less(s.maxDeletedID):
		return ErrBelowDeleted
	case lastID.Less(top):
		return ErrBelowEntry
	case added >= 0 && added < int64(s.length):
		return ErrAddedTooFew
	}
	s.rewind(lastID)
	if added >= 0 {
		s.added = added
	}
	if maxDeletedID != (ID{}) {
		s.maxDeletedID = maxDeletedID
	}
	return nil
}

// rewind sets the last ID, and drops the deleted entries above it, so that new ones will be in order.
func (s *Stream) rewind(lastID ID) {
	if lastID.Less(s.lastID) {
		for g := range s.Groups() {
			g.revive()
		}
	}
	s.lastID = lastID
	for s.tail != nil && s.tail.live == 0 && lastID.Less(s.tail.last) {
		s.detach(s.tail)
	}
	n := s.tail
	if n == nil || !lastID.Less(n.last) {
		return
	}
	s.bytes -= n.memoryUsage()
	var r row
	for n.read(&r, n.before(n.end())); lastID.Less(r.id); n.read(&r, n.before(n.end())) {
		n.pack.Delete(r.at, math.MaxInt)
		n.deleted--
	}
	n.last, n.finger = r.id, 0
	n.recount()
	s.bytes += n.memoryUsage()
}
