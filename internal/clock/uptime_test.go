package clock

import (
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"
)

func TestUptimeStaysBetweenTwoReadingsOfTheClock(t *testing.T) {
	const slack = 50 * time.Microsecond
	var u Uptime
	u.Start()
	for range 300_000 {
		before := time.Since(u.Started())
		now := u.Now()
		if after := time.Since(u.Started()); now < before-slack || now > after+slack {
			require.Failf(t, "out of step", "%v is not between %v and %v", now, before, after)
		}
	}
}

func TestUptimeIsExactUnderSynctest(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var u Uptime
		u.Start()
		for i := range time.Duration(1000) {
			require.Equal(t, i*time.Microsecond, u.Now())
			time.Sleep(time.Microsecond)
		}
		require.Nil(t, u.line.Load())
	})
}

func TestTicksAreTrustedOnlyWhileTheyKeepStep(t *testing.T) {
	const ms = time.Millisecond
	first := new(line).next(2*ms, 6e6)
	require.False(t, first.steady)
	second := first.next(4*ms, 12e6)
	require.True(t, second.steady)
	require.InEpsilon(t, 1.0/3, float64(second.rate)/(1<<rateShift), 1e-6)
	for name, next := range map[string]*line{
		"the clock stood still":   second.next(4*ms, 18e6),
		"the clock went back":     second.next(3*ms, 18e6),
		"the counter stood still": second.next(6*ms, 12e6),
		"the counter was reset":   second.next(6*ms, 1e6),
		"the counter slowed":      second.next(6*ms, 17e6),
	} {
		require.False(t, next.steady, name)
	}
}
