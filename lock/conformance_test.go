package lock_test

import (
	"testing"

	"github.com/marrow/marrow/lock"
	"github.com/marrow/marrow/lock/locktest"
)

func TestLocalConforms(t *testing.T) {
	open := func(t *testing.T) lock.Backend { return newLocal(t) }
	t.Run("fake", func(t *testing.T) { locktest.Run(t, locktest.Config{New: open, FakeTime: true}) })
	t.Run("real", func(t *testing.T) { locktest.Run(t, locktest.Config{New: open}) })
}
