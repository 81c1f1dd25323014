package limittest_test

import (
	"testing"

	"github.com/marrow/marrow/limit"
	"github.com/marrow/marrow/limit/limittest"
)

// A back end's whole test is one call, which needs the T of a Test function.
func ExampleRun() {
	_ = func(t *testing.T) {
		limittest.Run(t, limittest.Config{FakeTime: true, New: func(*testing.T) limit.Backend {
			return limit.Local{} // or your own
		}})
	}
}
