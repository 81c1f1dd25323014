package stream

import (
	"github.com/marrow/marrow/internal/mem"
	"github.com/marrow/marrow/internal/num"
	"github.com/marrow/marrow/listpack"
)

// collector copies entries out of nodes. It cuts their strings, and the slices of those, from shared blocks.
type collector struct {
	entries []Entry
	values  []string
	text    []byte
	due     int // about how many more entries the blocks should have room for

	// The last entry that had its node's fields: the next can share its copy of their names.
	model     []string
	modelNode *node

	// The large entries that addOnce has added. It is nil if none can come up often.
	large map[ID][]string

	// The last entry of all.
	node *node
	at   listpack.Pos
}

// maxBlock keeps one large entry from making room for many like it.
const maxBlock = 16 << 10

func (c *collector) expect(entries int) {
	c.due = entries
	if need := len(c.entries) + entries; need > cap(c.entries) {
		c.entries = append(make([]Entry, 0, max(need, 2*len(c.entries))), c.entries...)
	}
}

// addSpan adds the live entries between two positions, until there are count in all.
func (c *collector) addSpan(n *node, from, to listpack.Pos, count int, dir direction) {
	if from >= to {
		return
	}
	share := int64(n.live) * int64(to-from) / int64(n.end()-listpack.Pos(n.front))
	c.expect(min(int(share)+1, int(n.live), count-len(c.entries)))
	for r := (row{}); from < to && len(c.entries) < count; {
		if dir == forward {
			n.read(&r, from)
			from = r.next
		} else {
			to = n.before(to)
			n.read(&r, to)
		}
		if r.isLive() {
			c.add(n, &r)
		}
	}
}

// addOnce is add for an entry that may have been added before. A large one is not copied again.
func (c *collector) addOnce(n *node, r *row) {
	const large = 256
	if values := c.large[r.id]; values != nil {
		c.entries = append(c.entries, Entry{ID: r.id, Values: values})
		return
	}
	if c.add(n, r); c.large != nil && (r.next-r.body > large || n.pack.Size() > maxBlock) {
		c.large[r.id] = c.entries[len(c.entries)-1].Values
	}
}

func (c *collector) add(n *node, r *row) {
	size, bytes := 2*r.pairs, int(r.next-r.body)
	if size > len(c.values) {
		c.values = make([]string, size*c.batch(size*mem.SizeOf[string]()))
	}
	values := c.values[:size:size]
	c.values = c.values[size:]
	switch {
	case r.flags&flagSameFields == 0:
		c.copyOut(values, 0, 1, n, r.body, bytes)
	case c.modelNode == n:
		copy(values, c.model)
		c.copyOut(values, 1, 2, n, r.body, bytes)
	default:
		c.copyOut(values, 0, 2, n, n.names(), bytes)
		c.copyOut(values, 1, 2, n, r.body, bytes)
		c.model, c.modelNode = values, n
	}
	c.entries = append(c.entries, Entry{ID: r.id, Values: values})
	c.node, c.at = n, r.at
	c.due--
}

// batch returns how many entries a new block is for, if each takes so many bytes of it.
func (c *collector) batch(each int) int { return max(1, min(c.due, maxBlock/each)) }

// copyOut fills every step-th string of dst from the elements at p, of an entry of so many bytes.
func (c *collector) copyOut(dst []string, first, step int, n *node, p listpack.Pos, bytes int) {
	for i := first; i < len(dst); i += step {
		var e listpack.Entry
		e, p = n.pack.Read(p)
		text, isText := e.View()
		need := num.MaxIntLen
		if isText {
			need = len(text)
		}
		if need > cap(c.text)-len(c.text) {
			c.text = mem.Alloc(max(need, bytes*c.batch(bytes)) + num.MaxIntLen)[:0]
		}
		start := len(c.text)
		if isText {
			c.text = append(c.text, text...)
		} else {
			c.text = e.AppendTo(c.text)
		}
		dst[i] = mem.String(c.text[start:])
	}
}
