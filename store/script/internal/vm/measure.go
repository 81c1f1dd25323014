package vm

import (
	"math/bits"

	lua "github.com/yuin/gopher-lua"

	"github.com/marrow/marrow/internal/mem"
	"github.com/marrow/marrow/store/script/internal/compile"
)

const word = bits.UintSize / 8

// The heap that gopher-lua's values take.
const (
	valueSize       = 2 * word // in an array or a register
	boxSize         = 2 * word // of a number, or a string's header
	tableSize       = 12 * word
	mapSize         = 6 * word
	mapSlotSize     = 13 * word / 2 // at the average load
	minMapSlots     = 6             // a map's first group costs as much
	coverSize       = 80 * word
	functionSize    = 8 * word
	upvalueSize     = 8 * word
	protoSize       = 1536
	instructionSize = 12 // with its line
	frameSize       = 80
	stackSize       = maxFrames // a pointer for every eight frames
	goroutineSize   = 8 << 10

	// Shorter strings are counted at each use, which is cheaper than remembering them.
	minSharedString = 64
)

// A census adds up what a script can reach.
type census struct {
	bytes   int64
	seen    map[mem.Ptr]struct{}
	pending []lua.LValue

	// Tables with no metatable are most of a large heap, and no two machines share one. They are marked by
	// a Metatable of Go's nil until the census ends, which takes a fraction of the time and room that seen would.
	plain []*lua.LTable
}

// measure returns the bytes that the script holds, and ends the coroutines that it cannot reach.
func (m *VM) measure() int64 {
	c := census{seen: map[mem.Ptr]struct{}{}}
	c.add(m.globals)
	c.addAll(*registersField.In(m.main))
	c.walk()
	for co := range m.coroutines {
		if c.first(mem.Erase(co)) && co.status == suspended {
			m.discard(co)
		}
	}
	m.live, m.mark = c.bytes, m.allocated()
	if !m.measured {
		m.measured, m.first = true, m.mark
	}
	return m.live
}

// Live is [VM.measure] for a script that asks, and may ask in a loop.
func (m *VM) Live() int64 {
	live := m.measure()
	m.Work(int(min(live/bytesPerStep, stepsPerPause)))
	return live
}

func (c *census) walk() {
	for next := 0; next < len(c.plain) || len(c.pending) > 0; {
		if last := len(c.pending) - 1; last >= 0 {
			value := c.pending[last]
			c.pending = c.pending[:last]
			c.open(value)
		} else {
			c.openTable(c.plain[next])
			next++
		}
	}
	for _, t := range c.plain {
		t.Metatable = lua.LNil
	}
}

func (c *census) first(p mem.Ptr) bool {
	before := len(c.seen)
	c.seen[p] = struct{}{}
	return len(c.seen) > before
}

func (c *census) addAll(values []lua.LValue) {
	c.bytes += int64(cap(values)) * valueSize
	for _, value := range values {
		c.add(value)
	}
}

func (c *census) add(value lua.LValue) {
	var identity mem.Ptr
	switch v := value.(type) {
	case lua.LNumber:
		c.bytes += boxSize
	case lua.LString:
		c.bytes += boxSize
		if len(v) < minSharedString || c.first(mem.Base(mem.Bytes(string(v)))) {
			c.bytes += int64(len(v))
		}
	case *Buffer:
		c.bytes += int64(cap(v.bytes))
	case *lua.LUserData:
		if c.first(mem.Erase(v)) {
			c.bytes += compile.SharedSize(v)
		}
	case *lua.LTable:
		if v.Metatable == lua.LNil {
			v.Metatable, c.plain = nil, append(c.plain, v)
		} else if v.Metatable != nil {
			identity = mem.Erase(v)
		}
	case *lua.LFunction:
		identity = mem.Erase(v)
	case *Coroutine:
		identity = mem.Erase(v)
	}
	if !identity.IsNil() && c.first(identity) {
		c.pending = append(c.pending, value)
	}
}

// open counts an object, and adds what it refers to.
func (c *census) open(value lua.LValue) {
	switch v := value.(type) {
	case *lua.LTable:
		c.openTable(v)
		if meta := Metatable(v); meta != nil { // never its cover, which may be shared
			if c.add(meta); meta != v.Metatable {
				c.bytes += coverSize
			}
		}
	case *lua.LFunction:
		c.bytes += functionSize + upvalueSize*int64(len(v.Upvalues))
		for _, upvalue := range v.Upvalues {
			c.add(upvalue.Value())
		}
		c.addProto(v.Proto)
	case *Coroutine:
		c.bytes += tableSize
		c.add(v.body)
		if v.thread != nil {
			c.addThread(v.thread)
		}
	}
}

func (c *census) openTable(t *lua.LTable) {
	c.bytes += tableSize + mapBytes(*positionsField.In(t)) + mapBytes(*stringsField.In(t)) + mapBytes(*othersField.In(t))
	c.addAll(Items(t))
	c.addAll(*keysField.In(t))
	for _, item := range *stringsField.In(t) {
		c.add(item)
	}
	for _, item := range *othersField.In(t) {
		c.add(item)
	}
}

func (c *census) addThread(thread *lua.LState) {
	c.bytes += goroutineSize + stackSize
	if _, started := thread.GetStack(0); started {
		c.bytes += frameSize * int64(*depthField.In(thread))
	}
	c.addAll(*registersField.In(thread))
}

func (c *census) addProto(p *lua.FunctionProto) {
	if p == nil || !c.first(mem.Erase(p)) {
		return
	}
	c.bytes += protoSize + instructionSize*int64(len(p.Code))
	c.addAll(p.Constants)
	for _, inner := range p.FunctionPrototypes {
		c.addProto(inner)
	}
}

func mapBytes[K comparable, V any](m map[K]V) int64 {
	switch {
	case m == nil:
		return 0
	case len(m) == 0:
		return mapSize
	}
	return mapSize + mapSlotSize*int64(max(len(m), minMapSlots))
}
