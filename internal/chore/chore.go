// Package chore marks the goroutines that a Close waits for, so that a Close which is called on one does not wait for itself.
package chore

import (
	"bytes"
	"reflect"
	"runtime"
	"runtime/debug"
)

// Run calls fn, and leaves its own name on the stack meanwhile.
//
//go:noinline
func Run(fn func()) { fn() }

// Inside reports whether the caller is under [Run]. Callbacks have no context
// to say so, and this way only Close pays for the answer.
func Inside() bool {
	name := runtime.FuncForPC(reflect.ValueOf(Run).Pointer()).Name()
	return bytes.Contains(debug.Stack(), []byte(name+"("))
}
