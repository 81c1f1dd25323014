// Package mem holds all of marrow's uses of unsafe, and its knowledge of the Go allocator.
package mem

import (
	"math/bits"
	"strings"
	"sync/atomic"
	"unsafe"
)

// String views b as a string. The caller keeps b unchanged for as long as the string is reachable.
// A string is the start of a slice's header, and the cast spares the checks of unsafe.String.
func String(b []byte) string { return *(*string)(unsafe.Pointer(&b)) }

// Bytes views s as bytes. The caller never writes to them.
func Bytes(s string) []byte { return unsafe.Slice(unsafe.StringData(s), len(s)) }

// View returns the memory of a slice as a string, which keeps it alive and takes two words whatever T is.
// Only [Viewed] with the same T may read the result. T must have a size.
func View[T any](s []T) string {
	return unsafe.String((*byte)(unsafe.Pointer(unsafe.SliceData(s))), len(s)*SizeOf[T]())
}

// Viewed undoes [View].
func Viewed[T any](view string) []T {
	return unsafe.Slice((*T)(unsafe.Pointer(unsafe.StringData(view))), len(view)/SizeOf[T]())
}

// Dirty returns n new bytes that may hold anything. A strings.Builder is the one way to have the allocator skip clearing them.
func Dirty(n int) []byte {
	const quickToClear = 256
	if n <= quickToClear {
		return make([]byte, n)
	}
	var b strings.Builder
	b.Grow(n)
	b.WriteByte(0)
	return unsafe.Slice(unsafe.StringData(b.String()), n)
}

// Ptr is a slice without its length: 8 bytes instead of 24. It keeps its allocation alive.
type Ptr struct{ p unsafe.Pointer }

// Base returns the address of b's first byte.
func Base(b []byte) Ptr { return Ptr{unsafe.Pointer(unsafe.SliceData(b))} }

// Erase forgets the type of v. Only [Restore] with the same type may read the result.
func Erase[T any](v *T) Ptr { return Ptr{unsafe.Pointer(v)} }

// Restore undoes [Erase].
func Restore[T any](p Ptr) *T { return (*T)(p.p) }

// Bytes returns the n bytes at p, which the caller knows to lie in one allocation.
func (p Ptr) Bytes(n int) []byte { return (*[maxSpan]byte)(p.p)[:n:n] }

// String is [Ptr.Bytes] under the rule of [String].
func (p Ptr) String(n int) string { return String(p.Bytes(n)) }

// Text is [Ptr.String] from so many bytes on.
func (p Ptr) Text(skip, n uint64) string { return unsafe.String((*byte)(p.p), skip+n)[skip:] }

// Strings is [Ptr.String] for two that lie end to end, so many bytes on.
func (p Ptr) Strings(skip, first, second uint64) (string, string) {
	both := unsafe.String((*byte)(p.p), skip+first+second)[skip:] // slicing never points past the end, as adding would if both are empty
	return both[:first], both[first:]
}

// Word returns the 8-byte aligned word so many bytes on.
func (p Ptr) Word(skip uint64) *uint64 { return (*uint64)(unsafe.Add(p.p, skip)) }

// Add returns the address n bytes on, which must lie inside the same allocation, not at its end.
func (p Ptr) Add(n int) Ptr { return Ptr{unsafe.Add(p.p, n)} }

// IsNil reports whether p is the zero Ptr.
func (p Ptr) IsNil() bool { return p.p == nil }

// maxSpan bounds Ptr.Bytes. Slicing an array pointer skips the overflow checks of unsafe.Slice, and
// on 64-bit machines the array is so long that the compiler can mostly drop the bounds check too.
const maxSpan = 1<<(31+bits.UintSize/64*9) - 1

// SizeOf returns the size of a T.
func SizeOf[T any]() int {
	var v T
	return int(unsafe.Sizeof(v))
}

// Prefetch starts loading the second to the fifth cache lines of *p, which is 4-byte aligned,
// so that their misses overlap the first's. The compiler keeps an unused load only if it is atomic.
func Prefetch[T any](p *T) {
	if unsafe.Sizeof(*p) >= 64+4 {
		atomic.LoadUint32((*uint32)(unsafe.Add(unsafe.Pointer(p), 64)))
	}
	if unsafe.Sizeof(*p) >= 128+4 {
		atomic.LoadUint32((*uint32)(unsafe.Add(unsafe.Pointer(p), 128)))
	}
	if unsafe.Sizeof(*p) >= 192+4 {
		atomic.LoadUint32((*uint32)(unsafe.Add(unsafe.Pointer(p), 192)))
	}
	if unsafe.Sizeof(*p) >= 256+4 {
		atomic.LoadUint32((*uint32)(unsafe.Add(unsafe.Pointer(p), 256)))
	}
}

// StackID returns a number that differs between running goroutines and seldom changes within one.
// It is an address on the caller's stack, and is never turned back into a pointer.
func StackID() uint64 {
	var marker byte
	return uint64(uintptr(unsafe.Pointer(&marker)) >> 11)
}
