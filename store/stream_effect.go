package store

import (
	"github.com/marrow/marrow/internal/mem"
	"github.com/marrow/marrow/object"
	"github.com/marrow/marrow/stream"
)

// What a stream command does depends on the clock and on the size of nodes, so most are logged as others.

// id adds arguments to the last command.
func (u *unit) id(ids ...XID) *unit {
	if u != nil {
		u.addIDs(ids)
	}
	return u
}

func (u *unit) addIDs(ids []XID) {
	var buf [41]byte
	for _, id := range ids {
		u.add(mem.String(id.AppendTo(buf[:0])))
	}
}

func (u *unit) countedIDs(ids []XID) *unit { return u.text("IDS").integer(int64(len(ids))).id(ids...) }

func refModeName(mode stream.RefMode) string {
	switch mode {
	case stream.KeepRef:
		return "KEEPREF"
	case stream.DelRef:
		return "DELREF"
	}
	return "ACKED"
}

// logAdded keeps the idempotent ID out of XADD, or Redis would drop an entry that reuses one which had lapsed.
func (k *cursor) logAdded(a *XAddArgs, id XID, s *object.Stream) {
	if k.sh.unit == nil {
		return
	}
	k.log("XADD", a.Stream).id(id).text(a.Values...)
	if k.logNewStream(a.Stream, s); a.ProducerID != "" {
		k.log("XIDMPRECORD", a.Stream).text(a.ProducerID, a.IdempotentID).id(id)
	}
}

// replay repeats a logged XADD, whatever the time is now. Redis logs a duplicate too, as one that has no ID.
func (a *XAddArgs) replay(s *object.Stream) (id XID, added bool, err error) {
	if a.ID == (XID{}) {
		s.ReplayDuplicate()
		return id, false, nil
	}
	if err = s.Add(a.ID, a.Values...); err == nil && a.ProducerID != "" {
		s.Replay(a.ProducerID, a.IdempotentID, a.ID)
	}
	return a.ID, err == nil, err
}

// logNewStream follows an effect that may have made the stream, whose window then came from the store's options.
func (k *cursor) logNewStream(key string, s *object.Stream) {
	if k.entry == nil {
		k.logWindow(key, s.Window())
	}
}

func (k *cursor) logWindow(key string, w stream.Window) {
	k.log("XCFGSET", key).text("IDMP-DURATION").integer(int64(w.Seconds())).text("IDMP-MAXSIZE").integer(int64(w.Size))
}

func (k *cursor) logSetID(key string, lastID XID, a XSetIDArgs) {
	if effect := k.log("XSETID", key).id(lastID).text("MAXDELETEDID").id(a.MaxDeletedID); a.EntriesAdded.OK {
		effect.text("ENTRIESADDED").integer(a.EntriesAdded.Value)
	}
}

// trimStream trims, and logs how far that got.
func (k *cursor) trimStream(key string, s *object.Stream, trim stream.Trim) int {
	n, last := s.TrimThrough(trim)
	if n == 0 || k.sh.unit == nil {
		return n
	}
	effect := k.log("XTRIM", key)
	if minID, ok := last.Next(); ok {
		effect.text("MINID").id(minID)
	} else {
		effect.text("MAXLEN", "0")
	}
	if trim.Mode != stream.KeepRef {
		effect.text(refModeName(trim.Mode))
	}
	return n
}

func (k *cursor) logGroup(verb, key, group string) *unit {
	return k.log("XGROUP", verb).text(key, group)
}

func (k *cursor) logPlace(verb, key string, g *stream.Group) *unit {
	return k.logGroup(verb, key, g.Name()).id(g.LastID()).text("ENTRIESREAD").integer(g.EntriesRead())
}

// logRead logs the delivery of entries that were new to the group.
func (k *cursor) logRead(m member, messages []XMessage, noAck bool) {
	if k.sh.unit == nil || len(messages) == 0 {
		return
	}
	if !noAck {
		k.logDeliveries(m, messages, false)
	}
	if m.group.EntriesRead() <= m.group.Stream().EntriesAdded() {
		k.logPlace("SETID", m.key, m.group)
	} else { // which SETID would put right
		k.log("XREADGROUP", "GROUP").text(m.group.Name(), m.Info().Name, "COUNT").integer(int64(len(messages))).text("NOACK", "STREAMS", m.key, ">")
	}
}

// logDeliveries logs the state of entries that a consumer has just been given, with one XCLAIM for each
// run that has the same count of deliveries. A consumer's history also lists deleted entries, which are unchanged.
func (k *cursor) logDeliveries(m member, messages []XMessage, history bool) {
	if k.sh.unit == nil {
		return
	}
	var (
		effect *unit
		run    stream.Pending
	)
	end := func() {
		effect.text("TIME").integer(run.Time).text("RETRYCOUNT").integer(run.Deliveries).text("FORCE", "JUSTID")
	}
	for _, message := range messages {
		if history && message.Values == nil {
			continue
		}
		if p, _ := m.group.Lookup(message.ID); effect == nil || p.Deliveries != run.Deliveries {
			end()
			effect, run = k.logClaim(m), p
		}
		effect.id(message.ID)
	}
	end()
}

func (k *cursor) logClaim(m member) *unit {
	return k.log("XCLAIM", m.key).text(m.group.Name(), m.Info().Name, "0")
}

// logBeforeClaim logs what a claim is about to do besides deliver: move the group on, and forget deleted entries.
func (k *cursor) logBeforeClaim(m member, a *XClaimArgs) {
	if k.sh.unit == nil {
		return
	}
	if m.group.LastID().Less(a.LastID) {
		k.logClaim(m).text("0-0", "LASTID").id(a.LastID) // no entry has the first ID
	}
	var effect *unit
	for _, id := range a.Messages {
		if _, pending := m.group.Lookup(id); pending && !m.group.Stream().Contains(id) {
			if effect == nil {
				effect = k.log("XACK", m.key).text(a.Group)
			}
			effect.id(id)
		}
	}
}

func nackModeName(mode stream.NackMode) string {
	switch mode {
	case stream.Silent:
		return "SILENT"
	case stream.Fatal:
		return "FATAL"
	}
	return "FAIL"
}

func (k *cursor) logNack(a *XNackArgs) {
	effect := k.log("XNACK", a.Stream).text(a.Group, nackModeName(a.Mode)).countedIDs(a.IDs)
	if a.RetryCount.OK {
		effect.text("RETRYCOUNT").integer(a.RetryCount.Value)
	}
	if a.Force {
		effect.text("FORCE")
	}
}
