package clock

import (
	"math/rand/v2"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
)

func assertCeiling(t *testing.T, c *Clock) {
	t.Helper()
	now := time.Now().UnixMilli()
	if c.steady {
		now = c.Elapsed().Milliseconds()
	}
	assert.InDelta(t, now+margin/2, c.Ceiling(), margin/2)
}

func TestCeilingsAreNeverInThePast(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var c, steady Clock
		c.Init(nil)
		steady.InitSteady()
		random := rand.New(rand.NewPCG(1, 2))
		for range 1000 {
			time.Sleep(time.Duration(random.Int64N(1 << random.IntN(40))))
			assertCeiling(t, &c)
			assertCeiling(t, &steady)
		}
	})
}

func TestCeilingsSurviveAFrozenProcess(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var c Clock
		c.Init(nil)
		c.Second()
		c.timer.Stop() // as if it had had no chance to fire
		time.Sleep(time.Minute)
		c.ticks.Store(ticks() - trustedTicks)
		assertCeiling(t, &c)
	})
}

func BenchmarkCeiling(b *testing.B) {
	var c Clock
	c.Init(nil)
	defer c.Stop()
	for name, read := range map[string]func() int64{"ceiling": c.Ceiling, "millis": c.Millis, "go": func() int64 { return c.Elapsed().Milliseconds() }} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				read()
			}
		})
	}
}
