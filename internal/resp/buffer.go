package resp

import (
	"math"
	"weak"
)

const (
	firstSize = 2 << 10
	keptSize  = 32 << 10 // a larger buffer is given up once its request is over
	keptArgs  = 1 << 10
	slack     = 1 << 10 // for what follows a large argument
)

// Space returns room for more input, at least one byte. It ends the life of
// the arguments that [Parser.Next] returned.
func (p *Parser) Space() []byte {
	size, unread := cap(p.buf), len(p.buf)-p.start
	switch {
	case size == 0:
		p.move(make([]byte, 0, firstSize))
	case unread == size || len(p.buf) == size && size < keptSize:
		p.move(p.larger())
	case p.start == 0:
	case size > keptSize && unread < keptSize:
		p.move(make([]byte, 0, keptSize))
	default:
		p.move(p.buf[:0])
	}
	return p.buf[len(p.buf):cap(p.buf)]
}

// Fill adds the first n bytes of the last [Parser.Space] to the input.
func (p *Parser) Fill(n int) { p.buf = p.buf[:len(p.buf)+n] }

// Buffered returns the bytes of input that belong to no finished request.
func (p *Parser) Buffered() int { return len(p.buf) - p.start }

// move puts the unfinished request at the start of to, where it is parsed afresh. That
// is linear: a request slides once, and after that moves only to a buffer half as large again.
func (p *Parser) move(to []byte) {
	if cap(to) != cap(p.buf) {
		clear(p.args[:cap(p.args)]) // they would keep the old buffer alive
	}
	if cap(p.args) > keptArgs && p.start > 0 {
		p.args = nil
	}
	if cap(to) < cap(p.buf) {
		p.keepSpare()
	}
	p.buf = append(to, p.buf[p.start:]...)
	p.begin(0)
}

// larger returns an empty buffer that fits the argument that is awaited, if that is within
// four times what has arrived.
func (p *Parser) larger() []byte {
	size := int64(cap(p.buf))
	if size < keptSize {
		return make([]byte, 0, size*4)
	}
	size = min(max(p.awaited+slack, size+size/2), size*4, math.MaxInt)
	if spare := p.spare.Value(); spare != nil && int64(cap(*spare)) >= size {
		return *spare
	}
	return make([]byte, 0, size)
}

// keepSpare lets a run of large requests share one buffer, until the next collection takes it.
func (p *Parser) keepSpare() {
	spare := p.spare.Value()
	if spare == nil {
		spare = new([]byte)
		p.spare = weak.Make(spare)
	}
	*spare = p.buf[:0]
}
