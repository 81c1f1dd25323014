package locktest_test

import (
	"testing"

	"github.com/marrow/marrow/lock"
	"github.com/marrow/marrow/lock/locktest"
)

// A back end's whole test is one call, which needs the T of a Test function.
func ExampleRun() {
	_ = func(t *testing.T) {
		locktest.Run(t, locktest.Config{FakeTime: true, New: func(t *testing.T) lock.Backend {
			backend := new(lock.Local) // or your own
			t.Cleanup(func() { _ = backend.Close() })
			return backend
		}})
	}
}
