package vm

import (
	lua "github.com/yuin/gopher-lua"

	"github.com/marrow/marrow/internal/mem"
	"github.com/marrow/marrow/store/script/internal/numeral"
)

// A Buffer builds a string that counts toward the script's memory as it grows.
type Buffer struct {
	opaque
	m     *VM
	bytes []byte
}

// Buffer returns an empty buffer that lasts until the function returns.
func (c Call) Buffer() *Buffer {
	b := &Buffer{m: c.VM}
	c.L.Push(b)
	return b
}

// Len returns the number of bytes written.
func (b *Buffer) Len() int { return len(b.bytes) }

// Grow makes room for n more bytes.
func (b *Buffer) Grow(n int64) {
	if n > int64(cap(b.bytes)-len(b.bytes)) {
		b.grow(n)
	}
}

func (b *Buffer) grow(n int64) {
	size := max(int64(len(b.bytes))+n, int64(cap(b.bytes))*3/2, 48)
	b.m.Reserve(size)
	b.bytes = append(make([]byte, 0, size), b.bytes...)
}

// Add appends s.
func (b *Buffer) Add(s string) {
	b.Grow(int64(len(s)))
	b.bytes = append(b.bytes, s...)
}

// AddBytes appends p.
func (b *Buffer) AddBytes(p ...byte) {
	b.Grow(int64(len(p)))
	b.bytes = append(b.bytes, p...)
}

// AddValue appends a string or a number, and reports whether v is one.
func (b *Buffer) AddValue(v lua.LValue) bool {
	switch v := v.(type) {
	case lua.LString:
		b.Add(string(v))
	case lua.LNumber:
		b.AddBytes(numeral.Append(make([]byte, 0, maxNumberLen), float64(v))...)
	default:
		return false
	}
	return true
}

const maxNumberLen = 24

// Text returns the string. The buffer must not be used again.
func (b *Buffer) Text() string { return mem.String(b.bytes) }

// Value is [Buffer.Text] as a Lua value.
func (b *Buffer) Value() lua.LValue { return String(b.Text()) }
