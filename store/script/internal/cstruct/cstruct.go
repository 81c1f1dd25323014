// Package cstruct is the struct module of Redis, which packs values as C lays them out on x86-64.
package cstruct

import (
	"math"
	"strings"

	lua "github.com/yuin/gopher-lua"

	"github.com/marrow/marrow/store/script/internal/numeral"
	"github.com/marrow/marrow/store/script/internal/vm"
)

// Library returns the module.
func Library() *lua.LTable {
	return vm.Freeze(vm.Fields{"pack": vm.Function(pack), "unpack": vm.Function(unpack), "size": vm.Function(size)})
}

func pack(c vm.Call) int {
	f, out := newFormat(c), c.Buffer()
	arg := 1
	for f.next() {
		out.Add(strings.Repeat("\x00", f.padding(int64(out.Len()))))
		if f.code == 'x' {
			out.AddBytes(0)
			continue
		}
		if arg++; arg == c.N+1 { // Redis has pushed a nil there
			c.Blame(arg, f.wanted()+" expected, got nil")
		}
		switch f.code {
		case 'f':
			f.put(out, uint64(math.Float32bits(float32(c.Number(arg)))))
		case 'd':
			f.put(out, math.Float64bits(c.Number(arg)))
		case 's':
			out.Add(c.Text(arg))
			out.AddBytes(0)
		case 'c':
			s := c.Text(arg)
			if c.Check(len(s) >= f.size, arg+1, "string too short"); f.size > 0 {
				s = s[:f.size]
			}
			out.Add(s)
		default:
			f.put(out, numeral.Uint64(c.Number(arg)))
		}
	}
	return c.Return(out.Value())
}

func unpack(c vm.Call) int {
	f, data, offset := newFormat(c), c.Text(2), c.LongOr(3, 1)-1
	c.Check(offset != -1, 3, "offset must be 1 or greater")
	for f.next() {
		offset += int64(f.padding(offset))
		c.Check(offset >= 0 && offset <= int64(len(data)-f.size), 2, "data string too short")
		if c.L.GetTop()+2 > vm.MaxResults {
			c.Fail("stack overflow (too many results)")
		}
		offset += int64(f.read(data[offset:]))
	}
	c.L.Push(vm.Int(offset + 1))
	return c.L.GetTop() - c.N
}

// read pushes the field that starts data, if it has a value, and returns its size.
func (f *format) read(data string) int {
	size := f.size
	switch f.code {
	case 'x':
	case 'f':
		f.L.Push(lua.LNumber(math.Float32frombits(uint32(f.get(data)))))
	case 'd':
		f.L.Push(lua.LNumber(math.Float64frombits(f.get(data))))
	case 's':
		if size = strings.IndexByte(data, 0) + 1; size == 0 {
			f.Fail("unfinished string in data")
		}
		f.L.Push(f.Substring(data[:size-1]))
	case 'c':
		if size == 0 {
			size = f.popSize(len(data))
		}
		f.L.Push(f.Substring(data[:size]))
	case 'b', 'h', 'i', 'l':
		unused := max(64-8*size, 0) % 64
		f.L.Push(vm.Int(int64(f.get(data)<<unused) >> unused))
	default:
		f.L.Push(lua.LNumber(f.get(data)))
	}
	return size
}

// popSize takes back the last result as the size of a "c0".
func (f *format) popSize(most int) int {
	size, ok := vm.ToNumber(f.L.Get(-1))
	if !ok || f.L.GetTop() == f.N {
		f.Fail("format 'c0' needs a previous size")
	}
	f.L.Pop(1)
	f.Check(size > -1 && size < float64(most)+1, 2, "data string too short")
	return int(size)
}

func size(c vm.Call) int {
	var total int64
	for f := newFormat(c); f.next(); {
		c.Check(f.code != 's', 1, "option 's' has no fixed size")
		c.Check(f.code != 'c' || f.size > 0, 1, "option 'c0' has no fixed size")
		total += int64(f.padding(total)) + int64(f.size)
	}
	return c.Return(vm.Int(total))
}
