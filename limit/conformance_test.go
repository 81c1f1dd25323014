package limit_test

import (
	"testing"

	"github.com/marrow/marrow/limit"
	"github.com/marrow/marrow/limit/limittest"
)

func TestLocalConforms(t *testing.T) {
	open := func(*testing.T) limit.Backend { return limit.Local{} }
	t.Run("fake", func(t *testing.T) { limittest.Run(t, limittest.Config{New: open, FakeTime: true}) })
	t.Run("real", func(t *testing.T) { limittest.Run(t, limittest.Config{New: open}) })
}
