package listpack

import "github.com/marrow/marrow/internal/mem"

// Deque is a listpack with spare room before it as well as after it. A change at the front
// moves the six header bytes instead of every entry. The zero Deque is empty.
//
//	buf:  | room | header | entries | ff | room |
//	             ^start                  ^len   ^cap
type Deque struct {
	buf   []byte
	start int
}

// DequeOf takes over the bytes of l.
func DequeOf(l List) Deque { return Deque{buf: l.b} }

// View lends the entries for reading only, until the next change.
func (d *Deque) View() List { return List{d.buf[d.start:]} }

// Take empties d, and returns its entries as a list that may be changed.
func (d *Deque) Take() List {
	b := d.buf
	if d.start > 0 {
		b = b[:copy(b, b[d.start:])]
	}
	*d = Deque{}
	return List{b}
}

// Size returns the length of the encoding.
func (d *Deque) Size() int { return max(len(d.buf)-d.start, EmptySize) }

// MemoryUsage returns the heap bytes that the encoding and its room hold.
func (d *Deque) MemoryUsage() int { return mem.Size(cap(d.buf)) }

// Shrink gives back spare room.
func (d *Deque) Shrink() {
	if view := d.View(); mem.Size(len(view.b)) < cap(d.buf) {
		*d = DequeOf(view.Clone())
	}
}

// PushFront adds e at the front. If d has to grow, it asks capacity what to grow to,
// given the bytes that it needs.
func (d *Deque) PushFront(e Entry, capacity func(need int) int) bool {
	size := e.Size()
	if size > MaxSize-d.Size() {
		return false
	}
	if size > d.start {
		e = d.makeRoom(e, true, capacity)
	}
	header := [headerSize]byte(d.buf[d.start:])
	d.start -= size
	view := d.View()
	e.put(view.b[headerSize:])
	*(*[headerSize]byte)(view.b) = header
	view.stamp(1)
	return true
}

// PushBack is [Deque.PushFront] for the back.
func (d *Deque) PushBack(e Entry, capacity func(need int) int) bool {
	size := e.Size()
	if size > MaxSize-d.Size() {
		return false
	}
	if size > cap(d.buf)-len(d.buf) || len(d.buf) == 0 {
		e = d.makeRoom(e, false, capacity)
	}
	at := len(d.buf) - 1
	d.buf = d.buf[:len(d.buf)+size]
	e.put(d.buf[at:])
	view := d.View()
	view.stamp(1)
	return true
}

// makeRoom moves the encoding so that e fits on one side. That side gets most of the spare
// room; the other keeps some, or pushes at alternate ends would move everything each time.
// It returns e, copied if the move could overwrite what it views.
func (d *Deque) makeRoom(e Entry, front bool, capacity func(need int) int) Entry {
	view := d.View()
	old := view.Bytes()
	need := len(old) + e.Size()
	buf := d.buf[:cap(d.buf)]
	if grown := min(max(need, capacity(need)), MaxSize); grown > len(buf) && need+need/8 > len(buf) {
		buf = mem.Alloc(grown)
		buf = buf[:cap(buf)]
	} else if !e.isInt {
		e.text = e.String()
	}
	d.start = (len(buf) - need) / 8
	if front {
		d.start = len(buf) - len(old) - d.start
	}
	d.buf = buf[:d.start+copy(buf[d.start:], old)]
	return e
}

// DropFront removes up to n entries from the front.
func (d *Deque) DropFront(n int) {
	b, at, dropped := d.buf[d.start:], headerSize, 0
	for ; dropped < n && at < len(b)-1; dropped++ {
		at = after(b, at)
	}
	if dropped > 0 {
		*(*[headerSize]byte)(b[at-headerSize:]) = [headerSize]byte(b)
		d.start += at - headerSize
		d.dropped(dropped)
	}
}

// DropBack removes up to n entries from the back.
func (d *Deque) DropBack(n int) {
	b, dropped := d.buf[d.start:], 0
	at := len(b) - 1
	for ; dropped < n && at > headerSize; dropped++ {
		at = before(b, at)
	}
	if dropped > 0 {
		d.buf = d.buf[:d.start+at+1]
		d.dropped(dropped)
	}
}

// dropped shrinks later than a List does, since room is what a Deque is for.
func (d *Deque) dropped(n int) {
	view := d.View()
	view.stamp(-n)
	if len(view.b) < cap(d.buf)/8 && cap(d.buf) > 4*shrinkFrom {
		d.Shrink()
	}
}
