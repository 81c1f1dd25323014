package command

import (
	"slices"
	"strings"
)

// trackReads notes the keys that a command is about to read, and reports whether it did.
// Noting them first means that a write which the read does not see is sure to find the note.
func (c *Conn) trackReads(call *Call) bool {
	t, spec := &c.tracking, call.Spec
	switch {
	case !t.on || t.broadcast || t.optIn && !t.caching || t.optOut && t.caching:
		return false
	case spec.Flags&ReadOnly == 0 || spec.group.Name == "scripting": // a script's own calls are tracked
		return false
	}
	t.ticket.reading.Store(true)
	var few [8]string
	keys, _ := spec.appendKeys(few[:0], call.Args)
	for _, key := range keys {
		c.engine.clients.tracker.note(key, t.ticket)
	}
	return true
}

func (c *Conn) finishReads(call *Call) {
	t := c.tracking.ticket
	t.reading.Store(false)
	if c.waiter.blocked == nil {
		return
	}
	// The write that ended the wait used up the notes, and its invalidation
	// went out ahead of the reply. Another, after the reply, keeps that from being cached.
	c.waiter.unblock()
	keys, _ := call.Spec.appendKeys(nil, call.Args)
	for _, key := range keys {
		t.invalidate(Strings(strings.Clone(key)), 0)
	}
}

// invalidate tells a ticket's client that some keys, or with a null all, have changed.
// It reports false if the change is the client's own, and it has asked not to hear of those.
func (t *ticket) invalidate(keys Reply, writer uint64) bool {
	c := t.conn.Load()
	if c == nil {
		return true
	}
	c.mu.Lock()
	noLoop, redirect := c.tracking.noLoop, c.tracking.redirect
	c.mu.Unlock()
	switch {
	case noLoop && writer == c.id:
		return false
	case redirect == nil:
		if message := Push(Bulk("invalidate"), keys); c.resp3.Load() && (writer != c.id || !c.postpone(message)) {
			c.push(message)
		}
	case redirect.closed.Load():
		t.broken.Store(true)
		if c.resp3.Load() { // a RESP2 client would take a push for a reply
			c.push(Push(Bulk("tracking-redir-broken"), Int(int64(redirect.id))))
		}
	case redirect.resp3.Load():
		redirect.push(Push(Bulk("invalidate"), keys))
	case redirect.isSubscribed():
		redirect.push(Push(Bulk("message"), Bulk("__redis__:invalidate"), keys))
	}
	return true
}

// A prefix has the clients that want to hear of every key that starts with it.
type prefix struct {
	text    string
	tickets []*ticket
}

// maxBatch is the most keys that one message of BCAST names.
const maxBatch = 1024

// broadcast tells of a key at once, or if a Conn changed it, with the others that its command changes.
func (t *tracker) broadcast(key string, writer uint64) {
	if !slices.ContainsFunc(t.prefixes.all(), func(p prefix) bool { return strings.HasPrefix(key, p.text) }) {
		return
	}
	key = strings.Clone(key)
	c := t.engine.clients.find(writer)
	if c == nil {
		t.announce([]string{key}, writer)
	} else if c.broadcasts = append(c.broadcasts, key); len(c.broadcasts) == maxBatch { // c is running this write, or blocked on it
		c.flushBroadcasts()
	}
}

func (c *Conn) flushBroadcasts() {
	if keys := c.broadcasts; len(keys) > 0 {
		c.broadcasts = nil
		slices.Sort(keys)
		c.engine.clients.tracker.announce(slices.Compact(keys), c.id)
	}
}

// announce takes keys in order, and keeps the slice.
func (t *tracker) announce(keys []string, writer uint64) {
	for _, p := range t.prefixes.all() {
		first, _ := slices.BinarySearch(keys, p.text)
		end := first
		for end < len(keys) && strings.HasPrefix(keys[end], p.text) {
			end++
		}
		for i := 0; i < len(p.tickets) && end > first; i++ {
			p.tickets[i].invalidate(Strings(keys[first:end]...), writer)
		}
	}
}

// addPrefixes keeps the list in order. Lists of tickets are replaced, never edited.
func addPrefixes(all []prefix, texts []string, t *ticket) []prefix {
	for _, text := range texts {
		i, found := slices.BinarySearchFunc(all, text, func(p prefix, text string) int { return strings.Compare(p.text, text) })
		if !found {
			all = slices.Insert(all, i, prefix{text: text})
		}
		all[i].tickets = append(slices.Clip(all[i].tickets), t)
	}
	return all
}

func dropPrefixes(all []prefix, t *ticket) []prefix {
	for i, p := range all {
		if j := slices.Index(p.tickets, t); j >= 0 {
			all[i].tickets = slices.Concat(p.tickets[:j], p.tickets[j+1:])
		}
	}
	return slices.DeleteFunc(all, func(p prefix) bool { return len(p.tickets) == 0 })
}
